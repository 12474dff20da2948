//! Machines that lack something, and the places where NVRTC is found.

use crate::common::process::{assert_passed, role, this_test_again};
use nikola::{Cuda, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn is_refused(words: &[&str], break_it: impl FnOnce(&mut Command, &Path)) {
    if role().is_some() {
        let double = |xs: nikola::cuda::Vector<f32>| xs * 2.0;
        let error = Cuda::new().and_then(|gpu| gpu.compile(double)).unwrap_err();
        assert_eq!(
            (error.kind(), error.file()),
            (ErrorKind::Unavailable, Some(file!())),
            "{error}"
        );
        return words.iter().for_each(|word| assert!(error.message().contains(word), "{error}"));
    }
    let (mut child, folder) = (this_test_again("lacking"), tempfile::tempdir().unwrap());
    break_it(&mut child, folder.path());
    assert_passed(child.output().unwrap());
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn no_driver() {
    is_refused(&["libcuda", "Install NVIDIA's driver"], |child, folder| {
        // Any other library hides a real driver, if this machine has one.
        let other = Path::new(&env::var_os("NIKOLA_CUDA_TOOLS").unwrap())
            .join("lib/libnvrtc-builtins.so.13.0");
        std::os::unix::fs::symlink(other, folder.join("libcuda.so")).unwrap();
        child.env("LD_LIBRARY_PATH", folder);
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn no_device() {
    is_refused(&["no usable NVIDIA GPU", "nvidia-smi"], |child, _| {
        child.env("NIKOLA_EMULATOR_DEVICES", "0");
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn a_driver_too_old() {
    is_refused(&["CUDA 11.8", "525"], |child, _| _ = child.env("NIKOLA_EMULATOR_DRIVER", "11080"));
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn an_nvrtc_newer_than_the_driver() {
    is_refused(&["the driver only for 12"], |child, _| {
        _ = child.env("NIKOLA_EMULATOR_DRIVER", "12040")
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn a_broken_nvrtc() {
    is_refused(&["does not work", "pip install nvidia-cuda-nvrtc"], |child, folder| {
        fs::write(folder.join("libnvrtc.so.13"), "not a library").unwrap();
        child.env("NIKOLA_NVRTC", folder);
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn nvrtc_is_found_in_a_toolkit_or_a_pip_or_conda_install() {
    if let Some(root) = role() {
        let identity = nikola_cuda::Nvrtc::find(90, None).unwrap().identity();
        assert!(identity.contains(&root), "{identity}");
        let program =
            Cuda::offline(90).unwrap().compile(|xs: nikola::cuda::Vector<f32>| xs + 1.0).unwrap();
        return assert!(program.ptx().unwrap().contains("add.rn.f32"));
    }
    let real = PathBuf::from(env::var_os("NIKOLA_CUDA_TOOLS").unwrap()).join("lib");
    let layouts = [
        ("CUDA_HOME", "lib64"),
        ("CONDA_PREFIX", "targets/x86_64-linux/lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib"),
        ("NIKOLA_NVRTC", "lib"),
    ];
    for (variable, inner) in layouts {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join(inner);
        fs::create_dir_all(folder.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(&real, folder).unwrap();
        let mut child = this_test_again(root.path().to_str().unwrap());
        layouts.iter().for_each(|(other, _)| _ = child.env_remove(other));
        assert_passed(child.env_remove("CUDA_PATH").env(variable, root.path()).output().unwrap());
    }
}
