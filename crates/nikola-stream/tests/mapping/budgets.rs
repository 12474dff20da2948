//! Each budget at its limit and past it, and the bottleneck.

use crate::graphs::*;
use nikola_lang::ErrorKind;
use nikola_stream::outline::{FilterOutline, Part};
use nikola_stream::{Mapping, Resource};

const FILTERS: &str = "
    <filter name='a' node='1' mem='3kB' dyn_alloc='1kB' mips='0.1' bw_out='2MB'/>
    <filter name='b' node='2' mips='5'/>
    <filter name='c' node='1' mips='0.2' backlogsize='100'/>";

/// A platform, the value of its `?` that just suffices and one that does not, and the error.
const BUDGETS: &[(&str, &str, &str, &str)] = &[
    (
        "<node id='1' mem='?'/>",
        "4104",
        "4kB",
        "node `1` is over its budget of memory: it needs 4104 B and has 4 kB (for `a` and `c`)",
    ),
    (
        "<node id='1' mips='?'/>",
        "0.3",
        "0.29",
        "node `1` is over its budget of MIPS: it needs 0.3 and has 0.29 (for `a` and `c`)",
    ),
    (
        "<node id='1' infifo='?'/>",
        "2",
        "1",
        "node `1` is over its budget of queues in: it needs 2 and has 1 (for `a` and `c`)",
    ),
    (
        "<node id='1' queue_out='?'/>",
        "2",
        "0",
        "node `1` is over its budget of queues out: it needs 2 and has 0 (for `a` and `c`)",
    ),
    (
        "<node id='1' inoutfifo='?'/>",
        "4",
        "3",
        "node `1` is over its budget of queues: it needs 4 and has 3 (for `a` and `c`)",
    ),
    (
        "<node id='1' backlogsize='?'/>",
        "100",
        "99",
        "node `1` is over its budget of queue memory: it needs 100 B and has 99 B (for `c`)",
    ),
    (
        "<node id='1'><queue type='in' backlogsize='8'/><queue type='in' backlogsize='?'/></node>",
        "100",
        "99",
        "a queue of node `1` is over its budget of queue memory: it needs 100 B and has 99 B (for `c`)",
    ),
    (
        "<pe id='0' nbht='?'/><node id='1' peid='0' ht='2'/>",
        "3",
        "2",
        "node `1` is over its budget of threads: it needs 3 and has 2",
    ),
    (
        "<pe id='7' nbht='?'/><node id='1' peid='7'/>",
        "2",
        "1",
        "pe 7 is over its budget of threads: it needs 2 and has 1",
    ),
    (
        "<pe id='7' mips='?'/><node id='1' peid='7'/>",
        "5.3",
        "5.2",
        "pe 7 is over its budget of MIPS: it needs 5.3 and has 5.2 (for `a`, `b` and `c`)",
    ),
    (
        "<link from='2' to='1' bandwidth='?'/><node id='1'/>",
        "4MB",
        "3MB",
        "the link between `1` and `2` is over its budget of bandwidth: it needs 4 MB/s and has 3 MB/s",
    ),
    (
        "<ddr bandwidth='?'/><node id='1'/>",
        "8MB",
        "7MB",
        "the ddr of rank 0 is over its budget of bandwidth: it needs 8 MB/s and has 7 MB/s",
    ),
    (
        "<dma channels='?'/><node id='1'/>",
        "2",
        "1",
        "the dma of rank 0 is over its budget of channels: it needs 2 and has 1",
    ),
];

#[test]
fn an_exceeded_budget_gives_both_figures_where_it_is_set() {
    let outline = chain(["a", "b", "c"]);
    for (platform, enough, short, wanted) in BUDGETS {
        let mapping = |value| {
            Mapping::parse(&format!(
                "{}<node id='2' peid='7'/>{FILTERS}",
                platform.replace('?', value)
            ))
            .unwrap()
        };
        mapping(enough).place(&outline).unwrap();
        let error = mapping(short).place(&outline).unwrap_err();
        let column = platform[..platform.find('?').unwrap()].rfind(' ').unwrap() + 2;
        assert_eq!(
            (error.kind(), error.to_string()),
            (ErrorKind::Limit, format!("<mapping>:1:{column}: {wanted}"))
        );
        assert_eq!(mapping(short).check(&outline).unwrap().bottleneck.to_string(), *wanted);
    }
}

#[test]
fn floats_need_a_node_that_has_them() {
    let outline =
        outline(Part::Filter(FilterOutline { floats: true, ..FilterOutline::new("a", 1, 1) }));
    let error =
        place("<node id='1' fp='false'/><filter name='a' node='1'/>", &outline).unwrap_err();
    assert_eq!(error.message(), "`a` needs floating point, but node `1` has fp=\"false\"");
    let mapping = Mapping::parse(
        "<node id='1' fp='false' simd='no'/><filter name='a' node='1' fp='false' simd='yes'/>",
    );
    assert_eq!(
        mapping.unwrap().check(&outline).unwrap().notes,
        ["`a` would profit from SIMD, which node `1` lacks"]
    );
}

#[test]
fn the_bottleneck_is_the_busiest_node_or_link() {
    let outline = chain(["a", "b", "c"]);
    let bottleneck = |platform: &str, filters: &str, outline| {
        let usage = Mapping::parse(&format!("{platform}{filters}"))
            .unwrap()
            .check(outline)
            .unwrap()
            .bottleneck;
        (usage.place, usage.resource)
    };
    let (nodes, link) =
        ("<node id='1' mips='1'/><node id='2' mips='10'/>", "the link between `1` and `2`");
    assert_eq!(bottleneck(nodes, FILTERS, &outline), ("node `2`".into(), Resource::Mips));
    assert_eq!(
        bottleneck(&nodes.replace("10", "20"), FILTERS, &outline),
        ("node `1`".into(), Resource::Mips)
    );
    let linked = format!("{nodes}<link from='1' to='2' bandwidth='5MB'/>");
    assert_eq!(bottleneck(&linked, FILTERS, &outline), (link.into(), Resource::Bandwidth));
    assert_eq!(
        bottleneck(nodes, &FILTERS.replace("mips='5'", ""), &outline),
        ("node `1`".into(), Resource::Work)
    );
    let (slow, fast) =
        (measured(&outline, 1000, &[0.2, 0.5, 0.2]), measured(&outline, 500_000, &[0.2, 0.5, 0.2]));
    assert_eq!(bottleneck(&linked, FILTERS, &slow), ("node `2`".into(), Resource::Time));
    assert_eq!(bottleneck(&linked, FILTERS, &fast), (link.into(), Resource::Time));
}
