//! Where NVRTC may be.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// What is in `folder` with a name that starts so, the greatest name first.
pub fn entries(folder: &Path, start: &str) -> Vec<PathBuf> {
    let items = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = items
        .filter(|item| item.file_name().to_string_lossy().starts_with(start))
        .map(|item| item.path())
        .collect();
    found.sort_by(|a, b| b.cmp(a));
    found
}

/// The library in a folder of libraries, a toolkit, a conda prefix or a Python environment.
pub fn under(root: &Path) -> Vec<PathBuf> {
    let mut folders = ["", "lib64", "lib"].map(|inner| root.join(inner)).to_vec();
    folders.extend(entries(&root.join("targets"), "").into_iter().map(|target| target.join("lib")));
    let pythons = entries(&root.join("lib"), "python3");
    for packages in pythons
        .iter()
        .flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)))
        .chain([root.into()])
    {
        folders.extend(
            entries(&packages.join("nvidia"), "cu").into_iter().map(|package| package.join("lib")),
        );
    }
    folders.iter().flat_map(|folder| entries(folder, "libnvrtc.so")).collect()
}

/// Asks Python, which is slow, and so is tried last.
fn python_packages() -> Vec<PathBuf> {
    let mut python = Command::new("python3");
    let script =
        "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')";
    let answer =
        python.args(["-I", "-c", script]).stdin(Stdio::null()).output().map(|answer| answer.stdout);
    String::from_utf8_lossy(&answer.unwrap_or_default()).lines().map(PathBuf::from).collect()
}

/// Every copy that can be found, with what the user has named or activated first.
pub fn candidates() -> impl Iterator<Item = PathBuf> {
    let named =
        ["CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable);
    let list = |name| {
        env::split_paths(&env::var_os(name).unwrap_or_default())
            .filter(|path| path.is_absolute())
            .collect::<Vec<_>>()
    };
    let toolkits = list("PATH")
        .into_iter()
        .filter(|folder| folder.join("nvcc").is_file())
        .filter_map(|folder| Some(folder.parent()?.into()));
    let usual = [
        "/usr/local/cuda",
        "/opt/cuda",
        "/usr/lib/x86_64-linux-gnu",
        "/usr/lib/aarch64-linux-gnu",
        "/usr",
    ]
    .map(PathBuf::from);
    let roots = named
        .chain(list("LD_LIBRARY_PATH"))
        .chain(toolkits)
        .chain(usual)
        .chain(entries(Path::new("/usr/local"), "cuda-"));
    roots.chain(std::iter::once_with(python_packages).flatten()).flat_map(|root| under(&root))
}
