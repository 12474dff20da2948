//! The host's code: the program's tables, the fixed helpers, and the plan.

use super::spelling;
use crate::gpu::PLAIN_SHARED_BYTES;
use crate::lower::{HUGE_LEVEL, Kernel, WHOLE_GRID};
use crate::plan::Plan;
use crate::run::sizes::{MAX_HEAP, RESIDENT, SCRATCH_PART};
use crate::source::MAX_PARAMETERS;
use nikola_core::cpu::SCALAR_HEADER;
use nikola_core::export::failure_table;
use nikola_core::interface::Interface;
use nikola_core::kernel::{Block, Expr, Stmt, print_block};

/// What comes before the plan, in the order that they build on each other.
const HELPERS: &[&str] = &[
    include_str!("include/arithmetic.h"),
    include_str!("include/gpu.h"),
    include_str!("include/worker.h"),
    include_str!("include/sizes.h"),
    include_str!("include/arrays.h"),
    include_str!("include/results.h"),
];

/// `symbols` are the names of the kernels.
pub fn print(plan: Plan, interface: &Interface, kernels: &[Kernel], symbols: &[String]) -> String {
    let tables = [constants(&plan), tables(&plan, symbols), failure_table(interface)].join("\n");
    let mut main = plan.main;
    tidy(&mut main, kernels);
    main.iter_mut().for_each(|stmt| stmt.rewrite(&spelling::for_host));
    format!(
        "// The host has helpers of the same names as the kernels'.\n\
         namespace {{\nnamespace nk_host {{\n\
         #undef NK_INLINE\n#define NK_INLINE static inline __attribute__((unused))\n\n\
         {tables}\n{SCALAR_HEADER}\n{}\n\
         // A launch names its kernel, its blocks, its bytes of shared memory, and then its inputs.\n\
         static int nk_plan([[maybe_unused]] nk_worker &w) {{\n{}  return 0;\n}}\n\n\
         {}\n}} // namespace nk_host\n}} // namespace\n\n{}",
        HELPERS.join("\n"),
        print_block(&main, 1),
        include_str!("include/run.h"),
        include_str!("include/hooks.h"),
    )
}

/// What the helpers share with `run`, and the plan's own sizes.
fn constants(plan: &Plan) -> String {
    let constants = [
        ("RESIDENT", RESIDENT),
        ("SCRATCH_PART", SCRATCH_PART),
        ("MAX_HEAP", MAX_HEAP),
        ("HUGE_LEVEL", HUGE_LEVEL.into()),
        ("WHOLE_GRID", WHOLE_GRID as i64),
        ("MAX_PARAMETERS", MAX_PARAMETERS as i64),
        ("PLAIN_SHARED_BYTES", PLAIN_SHARED_BYTES as i64),
        ("STATUS_WORDS", plan.status_words() as i64),
        ("DEMANDS", plan.demands as i64),
    ];
    constants.map(|(name, value)| format!("constexpr i64 NK_{name} = {value};\n")).concat()
}

fn tables(plan: &Plan, symbols: &[String]) -> String {
    let kernel = |(name, threads)| format!("  {{(const void *){name}, {threads}}},\n");
    format!(
        "// Each table ends with a spare entry, since it cannot be empty.\n\
         const struct nk_kernel {{\n  const void *code;\n  u32 threads;\n}} nk_kernels[] = {{\n{}  {{}},\n}};\n\
         const int nk_detail_counts[] = {{{}0}};\n",
        symbols.iter().zip(&plan.threads).map(kernel).collect::<String>(),
        plan.detail_counts.iter().map(|count| format!("{count}, ")).collect::<String>(),
    )
}

/// Says what each launch is for. It drops the marks of a profile, and the tests of allocations,
/// since one that fails does not return.
fn tidy(block: &mut Block, kernels: &[Kernel]) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| tidy(inner, kernels));
        match &stmt {
            Stmt::Do(Expr::Call("begin_kernel" | "end_kernel", ..)) => continue,
            Stmt::Try(Expr::Not(owner)) if matches!(**owner, Expr::Var(_)) => continue,
            Stmt::Do(Expr::Call("launch", _, arguments)) => {
                let number = arguments[0].as_constant().expect("a launch names its kernel");
                block.push(Stmt::Comment(kernels[number.bits() as usize].heading.clone()));
            }
            _ => {}
        }
        block.push(stmt);
    }
}
