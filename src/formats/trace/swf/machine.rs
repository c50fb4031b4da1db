//! The machine that a log's header describes, as nodes.

use crate::formats::number::{self, COUNT, excerpt};
use crate::formats::{InputError, Source, TraceOptions};
use crate::model::{NodeSpec, Resources};
use crate::workload::limits::MAX_NODES;
use crate::workload::uniform_cluster;

const NODES_PER_RACK: u32 = 40;

/// `MaxNodes` and `MaxProcs`, where the header has them.
#[derive(Default)]
pub(super) struct Machine {
    nodes: Option<u32>,
    processors: Option<u32>,
}

/// The label, in small letters, and the value of a comment such as `; MaxProcs: 128`.
pub(super) fn labelled(comment: &str) -> Option<(String, &str)> {
    let (label, value) = comment.strip_prefix(';')?.split_once(':')?;
    Some((label.trim().to_ascii_lowercase(), value))
}

impl Machine {
    pub(super) fn read(&mut self, source: &Source, offset: usize, comment: &str) -> Result<(), InputError> {
        let (count, name, value) = match labelled(comment) {
            Some((label, value)) if label == "maxnodes" => (&mut self.nodes, "MaxNodes", value),
            Some((label, value)) if label == "maxprocs" => (&mut self.processors, "MaxProcs", value),
            _ => return Ok(()),
        };
        // The sizes of partitions may follow in brackets.
        let value = value.split(['(', ' ', '\t']).find(|word| !word.is_empty()).unwrap_or("-1");
        if !["-1", "0"].contains(&value) {
            let refuse = |remedy| source.error_at(offset, format_args!("{name} is {:?}", excerpt(value)), remedy);
            *count = (*count).max(Some(number::whole(value, COUNT).map_err(refuse)?));
        }
        Ok(())
    }

    /// Nodes that hold one default container for each processor, and the note on them.
    pub(super) fn cluster(
        &self,
        widest_job: u32,
        source: &Source,
        options: &TraceOptions,
    ) -> Result<(Vec<NodeSpec>, String), InputError> {
        let stated = self.processors.or(self.nodes);
        let processors = stated.unwrap_or(widest_job);
        let count = self.nodes.unwrap_or(processors).min(processors);
        if u64::from(count) > MAX_NODES {
            let cause = format_args!("its machine has {count} nodes, and the limit is {MAX_NODES}");
            return Err(InputError::new(source.name(), cause, "give fewer in a header line such as ; MaxNodes: 1000"));
        }
        let container = as_granted(&options.container, options);
        let mut nodes = uniform_cluster(count, NODES_PER_RACK, &container);
        for (node, index) in nodes.iter_mut().zip(0..) {
            let share = i64::from(processors / count + u32::from(index < processors % count));
            node.capacity = container.map(|amount| amount.saturating_mul(share).min(Resources::MAX_AMOUNT));
        }
        let origin = if stated.is_some() { "from its header" } else { "that of its widest job, as no header says" };
        let note = format!(
            "the log's own cluster, which --nodes replaces, has room for {processors} tasks ({origin}) on {count} nodes"
        );
        Ok((nodes, note))
    }
}

/// The size after the scheduler has rounded it up.
fn as_granted(size: &Resources, options: &TraceOptions) -> Resources {
    let kinds = options.config.settings().resource_types.iter().enumerate();
    kinds.fold(Resources::ZERO, |granted, (index, kind)| {
        let (amount, step) = (size.get(index).max(kind.minimum), kind.increment.max(1));
        granted.with(index, (amount.saturating_add(step - 1) / step).saturating_mul(step))
    })
}
