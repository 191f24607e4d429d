//! Turns a fuzzer's bytes into values, and our own files into such bytes.

/// Bytes to take values from. Past their end, every value is zero.
pub struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Up to `count` bytes.
    pub fn take(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count.min(self.0.len())).unwrap_or_default()
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let (mut array, taken) = ([0; N], self.take(N));
        array[..taken.len()].copy_from_slice(taken);
        array
    }

    pub fn byte(&mut self) -> u8 {
        self.array::<1>()[0]
    }

    pub fn word(&mut self) -> u16 {
        u16::from_le_bytes(self.array())
    }

    pub fn long(&mut self) -> u32 {
        let [low, middle, high] = self.array();
        u32::from_le_bytes([low, middle, high, 0])
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }

    /// Bytes that follow their count.
    pub fn counted(&mut self) -> &'a [u8] {
        let count = self.word();
        self.take(count.into())
    }

    /// Writes the rest over `image`, as runs that each have an offset and a length. An image that is mostly zeros so
    /// makes a short input, in which every mutation counts.
    pub fn scatter(&mut self, image: &mut [u8]) {
        while !self.is_empty() && !image.is_empty() {
            let (offset, length) = (self.long() as usize % image.len(), self.byte());
            let run = self.take(usize::from(length).min(image.len() - offset));
            image[offset..][..run.len()].copy_from_slice(run);
        }
    }
}

/// What [`Input::counted`] reads.
pub fn counted(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u16).to_le_bytes(), bytes].concat()
}

/// What [`Input::scatter`] turns an image of zeros into `image` with.
pub fn gather(image: &[u8]) -> Vec<u8> {
    let runs = image.chunks(64).enumerate().filter(|(_, run)| run.iter().any(|&byte| byte != 0));
    runs.flat_map(|(index, run)| [&(index * 64).to_le_bytes()[..3], &[run.len() as u8], run].concat()).collect()
}

/// `size` bytes of `pattern` over and over.
pub fn tiled(pattern: &[u8], size: usize) -> Vec<u8> {
    let mut bytes = if pattern.is_empty() { vec![0; size] } else { pattern.repeat(size.div_ceil(pattern.len())) };
    bytes.truncate(size);
    bytes
}

/// Seeded noise.
pub fn noise(seed: u64, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    supercycle_plain::Rng(seed).fill(&mut bytes);
    bytes
}

/// Eight inputs of noise, for a target to which any bytes mean something.
pub fn noisy_seeds() -> Vec<Vec<u8>> {
    (0..8).map(|seed| noise(seed, 4096)).collect()
}
