// Memory for the arrays that are made inside a kernel. Every thread of a team keeps the same books,
// so none waits for another. An owner is a slot's number from 1, or 0 for a borrowed array.

template <int SLOTS> struct nk_heap {
  // Sizes count units of 16 bytes. A slot keeps its memory when its array dies.
  uint4 *base;
  u32 size, used;
  u32 holders[SLOTS], begin[SLOTS], room[SLOTS];

  // A few slots stay in registers.
  NK_METHOD static u32 get(const u32 (&books)[SLOTS], i32 owner) {
    if constexpr (SLOTS <= 8) return nk_pick(books, owner - 1);
    else return books[owner - 1];
  }
  NK_METHOD static void set(u32 (&books)[SLOTS], i32 owner, u32 value) {
    if constexpr (SLOTS <= 8) nk_set(books, owner - 1, value);
    else books[owner - 1] = value;
  }
  NK_METHOD i32 free_slot(u64 units) const {
    i32 any = 0, fitting = 0;
    for (int k = SLOTS - 1; k >= 0; k--) {
      if (holders[k] == 0) any = k + 1;
      if (holders[k] == 0 && room[k] >= units) fitting = k + 1;
    }
    return fitting ? fitting : any;
  }
};

template <int SLOTS> NK_INLINE nk_heap<SLOTS> nk_open_heap(u8 *base, i64 bytes) {
  return {(uint4 *)base, (u32)(bytes / 16), 0, {}, {}, {}};
}

// Where the heap is too small, the host runs the call again with a larger one.
template <int SLOTS>
NK_INLINE i32 nk_allocate(nk_status w, nk_heap<SLOTS> &heap, i64 check, i64 count, i64 size, i64 demand) {
  u64 units = (u64)nk_min_i64(count, 1ll << 56) * (u64)size + 15 >> 4;
  i32 owner = heap.free_slot(units);
  u64 room = heap.get(heap.room, owner);
  if (room < units) {
    room = nk_max_u64(units, nk_min_u64(2 * room, heap.size - heap.used));
    if (nk_unlikely(heap.used + room > heap.size)) {
      nk_fail(w, check, count, size, demand, (heap.used + room) * 16);
      return 0;
    }
    heap.set(heap.begin, owner, heap.used);
    heap.set(heap.room, owner, (u32)room);
    heap.used += (u32)room;
  }
  heap.set(heap.holders, owner, 1);
  return owner;
}

// An owner for memory from outside, which nothing else holds.
template <int SLOTS> NK_INLINE i32 nk_adopt(nk_heap<SLOTS> &heap) {
  i32 owner = heap.free_slot(0);
  heap.set(heap.holders, owner, 1);
  return owner;
}

template <class T, int SLOTS> NK_INLINE T *nk_data(const nk_heap<SLOTS> &heap, i32 owner) {
  return (T *)(heap.base + heap.get(heap.begin, owner));
}
template <int SLOTS> NK_INLINE void nk_retain(nk_heap<SLOTS> &heap, i32 owner) {
  if (owner) heap.set(heap.holders, owner, heap.get(heap.holders, owner) + 1);
}
template <int SLOTS> NK_INLINE void nk_release(nk_heap<SLOTS> &heap, i32 owner) {
  if (owner) heap.set(heap.holders, owner, heap.get(heap.holders, owner) - 1);
}
template <int SLOTS> NK_INLINE bool nk_is_shared(const nk_heap<SLOTS> &heap, i32 owner) {
  return !owner || heap.get(heap.holders, owner) > 1;
}
