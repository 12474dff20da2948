// The messages of failures, written without the C library. This is both C and C++.

#define NK_HELPER static __attribute__((unused))

// When a failure's special text is said: never, if a detail is negative, or else if the detail
// with that number is greater than the next.
enum { NK_NEVER = -1, NK_IF_NEGATIVE = -2 };
enum { NK_MIDDLE = -1 };

// In its texts, `{0}` to `{9}` stand for a detail, `{l}` and `{r}` for the shapes that the details
// make to the left and right of `split`, and `{p}` for the product of the first two. `place` and
// `tail` come before and after, as they are.
typedef struct {
  nikola_status status;
  int split, when;
  const char *place, *text, *special, *tail;
} nk_failure;

// What is left of a message, apart from its closing zero.
typedef struct {
  char *next, *end;
} nk_pen;

static void nk_put_char(nk_pen *pen, char c) {
  if (pen->next < pen->end) *pen->next++ = c;
}

// A message that is too long ends between two characters.
static void nk_put_text(nk_pen *pen, const char *text) {
  for (; *text; text++) {
    const unsigned char byte = (unsigned char)*text;
    const int bytes = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
    if (pen->end - pen->next < bytes) pen->end = pen->next;
    nk_put_char(pen, *text);
  }
}

// `a * b`, digit by digit, since it may not fit in 64 bits. `b` is the size of an element, or 1.
static void nk_put_product(nk_pen *pen, int64_t a, int64_t b) {
  char digits[40];
  int count = 0;
  uint64_t rest = a < 0 ? 0 - (uint64_t)a : (uint64_t)a, carry = 0;
  do {
    carry += rest % 10 * (uint64_t)b;
    digits[count++] = (char)('0' + carry % 10);
    carry /= 10;
    rest /= 10;
  } while (rest || carry);
  if (a < 0) nk_put_char(pen, '-');
  while (count > 0) nk_put_char(pen, digits[--count]);
}

static void nk_put_shape(nk_pen *pen, const int64_t *details, int64_t first, int64_t end) {
  nk_put_char(pen, '[');
  for (int64_t k = first; k < end; k++) {
    if (k > first) nk_put_text(pen, ", ");
    nk_put_product(pen, details[k], 1);
  }
  nk_put_char(pen, ']');
}

static bool nk_is_special(int when, const int64_t *details, int64_t count) {
  for (int64_t k = 0; k < count; k++) {
    if (when == NK_IF_NEGATIVE && details[k] < 0) return true;
    if (when == k && k + 1 < count) return details[k] > details[k + 1];
  }
  return false;
}

static void nk_write_message(nikola_context *context, const char *place, const nk_failure *failure,
                             const int64_t *details, int64_t count) {
  nk_pen pen = {context->message, context->message + sizeof context->message - 1};
  const int64_t split = failure->split == NK_MIDDLE ? count / 2 : failure->split;
  const char *text =
      nk_is_special(failure->when, details, count) ? failure->special : failure->text;
  nk_put_text(&pen, place);
  nk_put_text(&pen, ": ");
  for (; *text; text += *text == '{' ? 3 : 1) {
    if (*text != '{') nk_put_char(&pen, *text);
    else if (text[1] == 'l') nk_put_shape(&pen, details, 0, split);
    else if (text[1] == 'r') nk_put_shape(&pen, details, split, count);
    else if (text[1] == 'p' && count > 1) nk_put_product(&pen, details[0], details[1]);
    else if (text[1] - '0' < count) nk_put_product(&pen, details[text[1] - '0'], 1);
  }
  nk_put_text(&pen, failure->tail);
  *pen.next = 0;
}
