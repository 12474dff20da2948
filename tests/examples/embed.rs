//! `embed` finds the similarities that the model's own tokenizer and ONNX Runtime do.

#[path = "../onnx/judges.rs"]
mod judges;

use crate::run;
use std::fs;

#[test]
#[ignore = "needs ONNX Runtime, and the model from Hugging Face"]
fn it_ranks_sentences_as_the_judges_do() {
    let folder = tempfile::tempdir().unwrap();
    let sentences = [
        "Where can I get a coffee?",
        "Unsurprisingly, the tokenizer's edge-cases aren’t simple: 東京 ☃ 3.14!",
        "The CAFÉ round the corner serves espresso.",
        "Rain.",
    ];
    let judged = judges::run_script("similarities.py", &folder.path().join("minilm"), &sentences);
    let mut wanted: Vec<(f32, _)> =
        judged.lines().map(|line| line.parse().unwrap()).zip(&sentences[1..]).collect();
    wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
    assert_eq!(*wanted[0].1, sentences[2]);

    fs::write(folder.path().join("lines.txt"), sentences[1..].join("\r\n")).unwrap();
    let report = run("embed", &folder, &["minilm", sentences[0], "lines.txt"]).unwrap();
    assert_eq!(report.lines().count(), sentences.len());
    for (line, (similarity, sentence)) in report.lines().skip(1).zip(wanted) {
        let (found, text) = line.trim_start().split_once("  ").unwrap();
        assert!(
            text == *sentence && (found.parse::<f32>().unwrap() - similarity).abs() < 2e-4,
            "{report}"
        );
    }
}

#[test]
fn it_says_how_to_get_the_model() {
    let error = run("embed", &tempfile::tempdir().unwrap(), &[]).unwrap_err();
    assert!(error.contains("hf download Xenova/all-MiniLM-L6-v2"), "{error}");
}
