//! The instruction sets that code is generated for.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    Sse2,
    /// With FMA and BMI2.
    Avx2,
    /// The F, BW, DQ and VL parts.
    Avx512,
    Neon,
    /// Vectors of 16, 32 or 64 bytes in the compiler's generic form, which runs anywhere.
    Portable(usize),
}

impl Isa {
    /// Those that a processor of this kind may have, the best first. Every one has the last.
    pub const FAMILY: &[Self] = match () {
        () if cfg!(target_arch = "x86_64") => &[Self::Avx512, Self::Avx2, Self::Sse2],
        () if cfg!(target_arch = "aarch64") => &[Self::Neon],
        () => &[Self::Portable(16)],
    };

    /// The widest that this processor has.
    pub fn native() -> Self {
        Self::runnable()[0]
    }

    /// All that this processor can run, the best first.
    pub fn runnable() -> Vec<Self> {
        let all = [
            Self::Avx512,
            Self::Avx2,
            Self::Sse2,
            Self::Neon,
            Self::Portable(16),
            Self::Portable(64),
        ];
        all.into_iter().filter(|isa| isa.runs_here()).collect()
    }

    pub fn runs_here(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        macro_rules! has {
            ($($feature:tt)*) => { true $(&& std::arch::is_x86_feature_detected!($feature))* };
        }
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                Self::Avx2.runs_here() && has!("avx512f" "avx512bw" "avx512dq" "avx512vl")
            }
            Self::Portable(bytes) => [16, 32, 64].contains(&bytes),
            _ => {
                self == Self::Sse2 && cfg!(target_arch = "x86_64")
                    || self == Self::Neon && cfg!(target_arch = "aarch64")
            }
        }
    }

    /// Whether `mul_add` is known to be one instruction.
    pub fn has_fma(self) -> bool {
        matches!(self, Self::Avx2 | Self::Avx512 | Self::Neon)
    }

    /// Bytes in a vector.
    pub fn width(self) -> usize {
        match self {
            Self::Sse2 | Self::Neon => 16,
            Self::Avx2 => 32,
            Self::Avx512 => 64,
            Self::Portable(bytes) => bytes,
        }
    }

    /// What the C compiler must be told. Naming the features, in place of `-march=native`, keeps
    /// the code right where a cache is shared between machines.
    pub fn flags(self) -> &'static [&'static str] {
        const X86: &[&str] = &[
            "-mavx2",
            "-mfma",
            "-mbmi",
            "-mbmi2",
            "-mlzcnt",
            "-mpopcnt",
            "-mavx512f",
            "-mavx512bw",
            "-mavx512dq",
            "-mavx512vl",
        ];
        match self {
            Self::Avx2 => &X86[..6],
            Self::Avx512 => X86,
            // Vectors never cross a call that is not inlined, so their calling convention is moot.
            Self::Portable(_) => &["-Wno-psabi"],
            Self::Sse2 | Self::Neon => &[],
        }
    }

    /// What is defined where the headers are to use it.
    pub(crate) fn macro_name(self) -> &'static str {
        match self {
            Self::Sse2 => "NK_SSE2",
            Self::Avx2 => "NK_AVX2",
            Self::Avx512 => "NK_AVX512",
            Self::Neon => "NK_NEON",
            Self::Portable(_) => "NK_PORTABLE",
        }
    }

    /// What the headers must be told.
    pub(crate) fn defines(self) -> String {
        format!("#define {}\n#define NK_WIDTH {}\n", self.macro_name(), self.width())
    }
}

/// Whether AVX-512's gather beats a load for each lane here. It does from Sapphire Rapids on, which
/// this feature marks. Zen 4 runs it from microcode, and Downfall's mitigation slows older Xeons.
pub(super) fn gathers_fast() -> bool {
    cfg_select! {
        target_arch = "x86_64" => std::arch::is_x86_feature_detected!("avx512fp16"),
        _ => false,
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Sse2 => "SSE2",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
            Self::Neon => "NEON",
            Self::Portable(_) => "portable C",
        })
    }
}
