"""Edits: each takes a model and returns a new one that shares whatever did not change."""

from pgmstudio.model.edits.arrows import add_arrow, change_arrow, remove_arrow, remove_two_headed, reorder_parents
from pgmstudio.model.edits.cases import apply_case, pin_case, remove_case, rename_case, save_case
from pgmstudio.model.edits.causal import add_two_headed, reveal_hidden_cause, set_mark
from pgmstudio.model.edits.decisions import order_decisions
from pgmstudio.model.edits.evidence import clear_evidence, set_finding, set_findings, toggle_excluded, toggle_finding
from pgmstudio.model.edits.fields import add_potential
from pgmstudio.model.edits.groups import (
    add_group,
    describe_group,
    group_selection,
    leave_group,
    move_to_group,
    rename_group,
    set_collapsed,
    ungroup,
)
from pgmstudio.model.edits.kinds import (
    convert_to_table,
    set_distribution,
    set_length,
    set_parameter,
    set_role,
    set_texts,
)
from pgmstudio.model.edits.learning import constrain_arrow, constrain_nodes, set_locked, set_tier
from pgmstudio.model.edits.looks import add_note, bend_arrow, move, place, set_color, set_note_text
from pgmstudio.model.edits.nodes import add_node, describe_node, rename_node, set_cost, unused_name
from pgmstudio.model.edits.parts import extract, paste, remove
from pgmstudio.model.edits.priors import add_prior
from pgmstudio.model.edits.regions import (
    add_plate,
    describe_plate,
    remove_region,
    rename_plate,
    set_combinations,
    set_in_time,
    set_membership,
)
from pgmstudio.model.edits.reversal import reverse_arrow
from pgmstudio.model.edits.sequences import add_sequence, remove_sequence, rename_sequence, set_steps, switch_sequence
from pgmstudio.model.edits.states import (
    add_state,
    merge_states,
    remove_state,
    rename_state,
    reorder_states,
    set_state_numbers,
)
from pgmstudio.model.edits.tables import (
    Initial,
    accept_rows,
    interpolate_rows,
    make_random,
    make_uniform,
    normalise_rows,
    remove_table,
    set_cells,
    set_table,
)
from pgmstudio.model.edits.ties import tie, untie
from pgmstudio.model.edits.transitions import set_transition

__all__ = [
    "Initial",
    "accept_rows",
    "add_arrow",
    "add_group",
    "add_node",
    "add_note",
    "add_plate",
    "add_potential",
    "add_prior",
    "add_sequence",
    "add_state",
    "add_two_headed",
    "apply_case",
    "bend_arrow",
    "change_arrow",
    "clear_evidence",
    "constrain_arrow",
    "constrain_nodes",
    "convert_to_table",
    "describe_group",
    "describe_node",
    "describe_plate",
    "extract",
    "group_selection",
    "interpolate_rows",
    "leave_group",
    "make_random",
    "make_uniform",
    "merge_states",
    "move",
    "move_to_group",
    "normalise_rows",
    "order_decisions",
    "paste",
    "pin_case",
    "place",
    "remove",
    "remove_arrow",
    "remove_case",
    "remove_region",
    "remove_sequence",
    "remove_state",
    "remove_table",
    "remove_two_headed",
    "rename_case",
    "rename_group",
    "rename_node",
    "rename_plate",
    "rename_sequence",
    "rename_state",
    "reorder_parents",
    "reorder_states",
    "reveal_hidden_cause",
    "reverse_arrow",
    "save_case",
    "set_cells",
    "set_collapsed",
    "set_color",
    "set_combinations",
    "set_cost",
    "set_distribution",
    "set_finding",
    "set_findings",
    "set_in_time",
    "set_length",
    "set_locked",
    "set_mark",
    "set_membership",
    "set_note_text",
    "set_parameter",
    "set_role",
    "set_state_numbers",
    "set_steps",
    "set_table",
    "set_texts",
    "set_tier",
    "set_transition",
    "switch_sequence",
    "tie",
    "toggle_excluded",
    "toggle_finding",
    "ungroup",
    "untie",
    "unused_name",
]
