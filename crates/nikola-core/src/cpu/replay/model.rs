//! The cache itself: which lines it holds, and what it has counted.

use super::{Geometry, Traffic};

pub struct Model {
    /// Each set's lines, the most recently used first. A line is its number plus one, so that zero
    /// is an empty way.
    lines: Vec<usize>,
    sets: usize,
    ways: usize,
    /// The log2 of the bytes in a line.
    shift: u32,
    /// Since it was last taken.
    pub traffic: Traffic,
}

impl Model {
    pub fn new(geometry: Geometry) -> Self {
        let (sets, ways) = (geometry.sets() as usize, geometry.ways() as usize);
        let (lines, shift) = (vec![0; sets * ways], geometry.line().ilog2());
        Self { lines, sets, ways, shift, traffic: Traffic::default() }
    }

    pub extern "C" fn read(&mut self, address: usize, bytes: usize) {
        self.traffic.reads += 1;
        self.traffic.read_misses += self.touch(address, bytes);
    }

    pub extern "C" fn write(&mut self, address: usize, bytes: usize) {
        self.traffic.writes += 1;
        self.traffic.write_misses += self.touch(address, bytes);
    }

    /// How many of the lines under these bytes were not there.
    #[inline(always)]
    fn touch(&mut self, address: usize, bytes: usize) -> u64 {
        let (mut line, last) = (address >> self.shift, (address + bytes - 1) >> self.shift);
        let mut misses = 0;
        while line <= last {
            misses += u64::from(!self.use_line(line));
            line += 1;
        }
        self.traffic.further_misses += misses.saturating_sub(1);
        misses
    }

    /// Moves a line to the front of its set, and says whether it was in it.
    #[inline(always)]
    fn use_line(&mut self, line: usize) -> bool {
        let set =
            if self.sets.is_power_of_two() { line & (self.sets - 1) } else { line % self.sets };
        let mut moving = line + 1;
        for way in &mut self.lines[set * self.ways..][..self.ways] {
            moving = std::mem::replace(way, moving);
            if moving == line + 1 {
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::Model;

    /// An `m` for each read of these lines that misses, and a `.` for each that hits.
    fn misses(geometry: &str, lines: &[usize]) -> String {
        let mut model = Model::new(geometry.parse().unwrap());
        lines.iter().map(|line| ['.', 'm'][model.touch(line * 64, 1) as usize]).collect()
    }

    #[test]
    fn a_set_drops_the_line_that_was_used_longest_ago() {
        // First in, first out would drop line 0 for line 2.
        assert_eq!(misses("128,2,64", &[0, 1, 0, 2, 0, 1]), "mm.m.m");
        assert_eq!(misses("128,1,64", &[0, 1, 0, 2, 1, 0]), "mm.m.m");
        assert_eq!(misses("192,1,64", &[0, 1, 2, 0, 4, 0, 2, 1]), "mmm.m..m");
    }

    #[test]
    fn an_access_brings_in_every_line_under_it() {
        let mut model = Model::new("1KB,2,16".parse().unwrap());
        model.write(15, 18);
        model.read(0, 49);
        let counts = model.traffic;
        assert_eq!([counts.writes, counts.write_misses, counts.further_misses], [1, 3, 2]);
        assert_eq!([counts.reads, counts.read_misses], [1, 1]);
    }
}
