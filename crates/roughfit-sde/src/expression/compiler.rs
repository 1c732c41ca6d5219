//! From expressions to instructions for the machine.

use super::machine::{Code, Instruction, Program};
use super::{Binary, Expr, Graph, Id, Node};

/// An instruction whose operands are still nodes. The first goes through the accumulator.
struct Draft {
    id: Id,
    code: Code,
    operands: Vec<Id>,
}

impl Graph {
    /// Variable `i` lives in row `i`, for `i` below `variables`. The slots follow those.
    pub fn compile<'g>(&'g self, variables: usize, outputs: &[Expr<'g>]) -> Program {
        let outputs = &self.with_fixed_slots(outputs);
        let needed = self.needed(outputs);
        let size = needed.last().map_or(0, |&(id, _)| id + 1);
        let mut uses = vec![0_usize; size];
        needed.iter().flat_map(|(_, node)| node.operands()).for_each(|operand| uses[operand] += 1);
        // An output is never released.
        outputs.iter().for_each(|output| uses[output.id] += 2);

        let mut program = Program {
            rows: variables + self.slot_count(),
            first_slot: variables,
            tables: self.tables.borrow().clone(),
            ..Program::default()
        };
        let mut rows = vec![usize::MAX; size];
        let mut kept = vec![false; size];
        for &(id, node) in &needed {
            match node {
                Node::Variable(index) => (rows[id], kept[id]) = (index, true),
                Node::Slot(index) => (rows[id], kept[id]) = (variables + index, true),
                Node::Constant(bits) => {
                    (rows[id], kept[id]) = (program.new_row(), true);
                    program.constants.push((rows[id], f64::from_bits(bits)));
                }
                _ => {}
            }
        }

        let drafts = self.drafts(&needed, &uses);
        let mut free = Vec::new();
        for (index, draft) in drafts.iter().enumerate() {
            let chained = index > 0 && drafts[index - 1].id == draft.operands[0];
            let row =
                |position: usize| draft.operands.get(position).map_or(0, |&id| rows[id] as u32);
            let (load, b, c) = ((!chained).then(|| row(0)), row(1), row(2));
            for &operand in &draft.operands {
                uses[operand] -= 1;
                if uses[operand] == 0 && !kept[operand] && rows[operand] != usize::MAX {
                    free.push(rows[operand]);
                }
            }
            let passed_on = drafts.get(index + 1).is_some_and(|next| next.operands[0] == draft.id);
            let store = (uses[draft.id] > 1 || !passed_on).then(|| {
                rows[draft.id] = free.pop().unwrap_or_else(|| program.new_row());
                rows[draft.id] as u32
            });
            program.instructions.push(Instruction { code: draft.code, load, b, c, store });
        }
        program.outputs = outputs.iter().map(|output| rows[output.id]).collect();
        program
    }

    /// A parameter that has a slot only to be differentiated by is a constant again once that is done.
    fn with_fixed_slots<'g>(&'g self, outputs: &[Expr<'g>]) -> Vec<Expr<'g>> {
        let fixed: Vec<Option<f64>> =
            self.slots.borrow().iter().map(|slot| slot.range.value()).collect();
        if fixed.iter().all(Option::is_none) {
            return outputs.to_vec();
        }
        self.replace(outputs, |own| match own.node() {
            Node::Slot(slot) => fixed[slot].map(|value| self.constant(value)),
            _ => None,
        })
    }

    /// Fuses products into the sums that alone use them, and chains through the accumulator.
    fn drafts(&self, needed: &[(Id, Node)], uses: &[usize]) -> Vec<Draft> {
        let factors = |id: Id| match self.get(id).node() {
            Node::Binary(Binary::Mul, a, b) if uses[id] == 1 => Some((a, b)),
            _ => None,
        };
        let fusion = |node: Node| {
            let Node::Binary(Binary::Add, a, b) = node else { return None };
            [(a.max(b), a.min(b)), (a.min(b), a.max(b))]
                .into_iter()
                .find_map(|(product, term)| Some((product, factors(product)?, term)))
        };
        let mut fused = vec![false; uses.len()];
        needed.iter().filter_map(|&(_, node)| fusion(node)).for_each(|(id, ..)| fused[id] = true);

        let mut drafts: Vec<Draft> = Vec::new();
        for &(id, node) in needed.iter().filter(|&&(id, _)| !fused[id]) {
            let is_latest = |operand: Id| drafts.last().is_some_and(|last| last.id == operand);
            let (code, operands) = match (node, fusion(node)) {
                (_, Some((_, (a, b), term))) if is_latest(term) => {
                    (Code::AddProduct, vec![term, a, b])
                }
                (_, Some((_, (a, b), term))) if is_latest(b) => (Code::MulAdd, vec![b, a, term]),
                (_, Some((_, (a, b), term))) => (Code::MulAdd, vec![a, b, term]),
                (Node::Unary(operation, a), _) => (Code::unary(operation), vec![a]),
                (Node::Binary(operation @ (Binary::Add | Binary::Mul), a, b), _)
                    if is_latest(b) =>
                {
                    (Code::binary(operation), vec![b, a])
                }
                (Node::Binary(operation, a, b), _) => (Code::binary(operation), vec![a, b]),
                (Node::Lookup(lookup, first, last), _) => (Code::Lookup(lookup), vec![last, first]),
                (Node::Constant(_) | Node::Variable(_) | Node::Slot(_), _) => continue,
            };
            drafts.push(Draft { id, code, operands });
        }
        drafts
    }
}
