//! What filters, splits and joins mean, in plain sequential Rust on whole streams.

/// `work` gets each block, with its look-back first.
pub fn fire<I: Copy + Default, O>(
    input: &[I],
    [takes, gives, look_back]: [usize; 3],
    work: impl FnMut(&[I]) -> Vec<O>,
) -> Vec<O> {
    let mut padded = [&vec![I::default(); look_back], input].concat();
    padded.resize(look_back + input.len().next_multiple_of(takes), I::default());
    let outputs = padded.windows(look_back + takes).step_by(takes).flat_map(work);
    outputs.take((input.len() * gives).div_ceil(takes)).collect()
}

/// The branch of each place, for ever.
fn turns(weights: &[usize]) -> impl Iterator<Item = usize> {
    weights.iter().enumerate().flat_map(|(branch, &weight)| vec![branch; weight]).cycle()
}

pub fn deal<T: Copy>(input: &[T], weights: &[usize]) -> Vec<Vec<T>> {
    let mut branches = vec![Vec::new(); weights.len()];
    input.iter().zip(turns(weights)).for_each(|(&element, branch)| branches[branch].push(element));
    branches
}

pub fn join<T: Default>(branches: Vec<Vec<T>>, weights: &[usize]) -> Vec<T> {
    let mut branches: Vec<_> = branches.into_iter().map(Vec::into_iter).collect();
    let next = |branch: usize| {
        branches
            .iter()
            .any(|rest| rest.len() > 0)
            .then(|| branches[branch].next().unwrap_or_default())
    };
    turns(weights).map_while(next).collect()
}
