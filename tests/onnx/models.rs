//! Whole models, against ONNX Runtime within 1e-4.

use crate::judges::run_script;
use crate::{assert_right, fresh_folder};
use nikola::Cpu;
use nikola::onnx::{CompiledModel, Model};
use nikola_bench::cases::Case;

fn checked(name: &str) -> CompiledModel {
    let folder = fresh_folder(name);
    run_script("models.py", &folder, &[name]);
    let case = Case::read(&folder);
    let model = Cpu::new().unwrap().compile_model(&Model::open(&case.model).unwrap()).unwrap();
    let outputs: Vec<_> =
        case.calls.iter().map(|call| model.call(&call.named()).unwrap()).collect();
    assert_right(name, &case, &outputs);
    model
}

#[test]
#[ignore = "needs ONNX Runtime, and the model from Hugging Face"]
fn minilm_matches_at_each_size_from_one_compile() {
    let model = checked("minilm");
    let kernels = model.explain().lines().filter(|line| line.starts_with("kernel ")).count();
    let functions = model.source().matches("\nstruct kernel_").count();
    assert!(functions > 0 && functions * 4 < kernels, "six layers share {functions} of {kernels}");
    assert!(model.source().len() < 2 << 20, "its 90 MB of weights are not in its source");

    let too_long = nikola::AnyArray::new(&[1, 513], &[1i64; 513]).unwrap();
    let inputs: Vec<_> = model.inputs().iter().map(|port| (port.name(), &too_long)).collect();
    let said = model.call(&inputs).unwrap_err().to_string();
    assert!(said.contains("/embeddings/Add_1") && said.contains("513"), "{said}");
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn resnet_50_matches() {
    let explanation = checked("resnet50").explain();
    assert!(
        explanation.contains("packed while compiling") && !explanation.contains("packs a panel")
    );
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn squeezenet_matches() {
    checked("squeezenet");
}
