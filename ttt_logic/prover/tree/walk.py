"""The compiled walk over a proof's tree. It keeps its own stack, so that it can stop to ask for a move.

One side *chooses* a move at each of its nodes: the attacker in a win, and else the defender. The other's
moves are all listed. Threats and passes are worked out here, and only the other choices are asked for.
"""

from typing import Any

import numba
import numpy as np

from ttt_logic.formats.certificates import END, THREATS
from ttt_logic.prover.board import (
    ATTACKER,
    DEFENDER,
    FREE,
    MANY,
    NO_CELL,
    gap,
    hashes,
    place,
    set_up,
    threat,
    threat_through,
    tuple_of,
)
from ttt_logic.prover.bounds import HOPELESS, NEVER, UNKNOWN
from ttt_logic.prover.fouls import can_move
from ttt_logic.prover.native import BYTES, INDEX, Array, I
from ttt_logic.prover.threats import can_block, fill_pool
from ttt_logic.prover.tree.moves import BY_THREATS, BY_THREES, list_legal, list_safe, list_serious
from ttt_logic.prover.tree.tape import TAPE, has_room, keep, refer_or_keep, write
from ttt_logic.prover.zones import BOARD, PLAN_RECORD, fill_zone, mark_defences, shortest_chain
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

OPENED, DONE, ASKING, PAUSED, SEARCHING, FALSE = range(6)
"""How a node was opened, or why the walk stopped. `SEARCHING` means that it needs more work than it had."""
_UNOPENED, _NO_KEEP = -1, -1
_NODES_BETWEEN_PAUSES = 20_000
NODE = np.dtype(
    [
        *((name, "i8") for name in ("side", "left", "by", "faced")),  # `faced` is the other side's threat
        *((name, "i8") for name in ("count", "taken")),  # of its moves in `plan.order`
        *((name, "i8") for name in ("depth", "keep", "turn")),  # `keep` is the place of its `KEEP`
        *((name, "u8") for name in ("index", "check")),
        ("is_listing", "?"),
    ],
    align=True,
)
WALK = np.dtype(
    [
        *((name, "i8") for name in ("ply", "board_size")),
        *((name, "?") for name in ("wins", "completing_wins", "shares_stones")),
        ("stones", "u1", (2, (MAX_CELLS + 7) // 8)),  # each side's mask, when it asks
    ],
    align=True,
)


@compiled()
def _find_chain(board: Any, left: int, faced: int) -> int:
    """The length of the shortest win by threats, with the attacker to move; else 0 or `UNKNOWN`."""
    state, _, _, lacks, pool = board
    pooled, (index, check) = fill_pool(state, lacks, pool), hashes(state)
    length = HOPELESS if faced == MANY else shortest_chain(board, pooled, left, faced, index, check)
    return 0 if length == HOPELESS else length


@compiled()
def _write_chain(state: Any, tape: Any, length: int) -> None:
    for at in range(2 * length - 3):
        write(tape, I(state.line[at >> 1, at & 1]))
    for _ in range(length - 1):
        write(tape, I(END))


@compiled(inline="always")
def _open_win(board: Any, plan: Any, tape: Any, node: Any, ply: int) -> int:
    state = board[0]
    if node.left < 1:
        return FALSE
    if node.side == DEFENDER:
        node.is_listing, node.depth = True, 1
        if not can_move(state, node.side):
            return FALSE
        if node.faced != NO_CELL:
            node.count, plan.order[ply, 0] = can_block(state, node.faced), node.faced
            return OPENED
        if node.by == BY_THREATS:
            return FALSE
    length = _find_chain(board, node.left, node.faced)
    if length == UNKNOWN:
        return SEARCHING
    if node.side == ATTACKER:
        if length:
            node.depth = length
            _write_chain(state, tape, length)
        return OPENED if length else FALSE if node.by == BY_THREATS else ASKING
    if not length and node.by == BY_THREES:
        return FALSE
    if refer_or_keep(state, tape, node, node.left > 0):
        node.is_listing = False
        return OPENED
    if length:
        node.depth = length
        write(tape, I(THREATS))
        _write_chain(state, tape, length)
        mark_defences(board, plan, length)
    else:
        fill_zone(state, plan, length == 0)
    node.count = list_legal(state, plan, ply, node.side)
    return OPENED


@compiled(inline="always")
def _open_reply(board: Any, plan: Any, tape: Any, node: Any, ply: int) -> int:
    """The defender's turn, where there is no win."""
    state = board[0]
    if (node.by == BY_THREATS and node.faced == NO_CELL) or not can_move(state, node.side):
        write(tape, I(END))
        return OPENED
    if node.faced != NO_CELL and node.left > 0:
        node.count, plan.order[ply, 0] = 1, node.faced
        return OPENED if can_block(state, node.faced) else FALSE
    if node.faced == NO_CELL and node.by == BY_THREES:
        length = _find_chain(board, node.left, node.faced)
        if length <= 0:
            node.count, plan.order[ply, 0] = 1, THREATS
            return SEARCHING if length == UNKNOWN else OPENED
    fill_zone(state, plan, ply >= 0)
    node.count = list_legal(state, plan, ply, node.side)
    return ASKING


@compiled(inline="always")
def _open(board: Any, plan: Any, tape: Any, walk: Any, node: Any) -> int:
    """Write what comes before the node's moves, and list them."""
    state, ply, attacking = board[0], walk.ply, node.side == ATTACKER
    node.count, node.depth, node.keep, node.is_listing = 0, 0, _NO_KEEP, False
    if walk.completing_wins:
        if walk.wins:
            return _open_win(board, plan, tape, node, ply)
        if not attacking:
            return _open_reply(board, plan, tape, node, ply)
        count = list_serious(board, plan, ply, node)
    else:
        count = 0 if attacking and node.left < 1 else list_safe(board, plan, ply, node.side, walk.board_size)
        if attacking == walk.wins:
            node.count = count
            if count or attacking:
                return ASKING if count else FALSE
        if not attacking and can_move(state, node.side) != walk.wins:
            return FALSE
    if not (count and refer_or_keep(state, tape, node, walk.wins)):
        node.count, node.is_listing = count, True
    return OPENED


@compiled()
def _place(board: Any, walk: Any, cell: int, side: int, step: int) -> None:
    state, _, lists, lacks, _ = board
    if cell != THREATS:
        place(state, lists, lacks, cell, I(ATTACKER) if walk.shares_stones else side, step)


@compiled()
def _pack_stones(state: Any, walk: Any) -> None:
    for at in range(walk.stones.shape[1]):
        walk.stones[ATTACKER, at] = walk.stones[DEFENDER, at] = 0
    for cell in range(state.cells):
        if state.stone[cell] != FREE:
            walk.stones[state.stone[cell], cell >> 3] |= 1 << (cell & 7)


@compiled()
def _open_root(board: Any, tape: Any, walk: Any, node: Any) -> int:
    """Only here can the side to move have a threat of its own."""
    state, _, lists, lacks, _ = board
    attacking, node.taken, node.faced, walk.ply = node.side == ATTACKER, _UNOPENED, NO_CELL, 0
    if walk.completing_wins:
        node.faced = threat(state, lists, lacks, 1 - node.side)
        for goal in range(state.goals if node.left > 0 or not attacking else 0):
            if lacks[goal] == 1 and (goal < state.attackers) == attacking:
                write(tape, gap(state, lists, goal, I(NO_CELL)))
                return DONE if attacking == walk.wins else FALSE
    return OPENED


@compiled(
    INDEX(
        tuple_of(BOARD[0][::1], *BOARD[1:]),
        PLAN_RECORD[::1],
        TAPE,
        numba.from_dtype(WALK)[::1],
        numba.from_dtype(NODE)[::1],
        BYTES,
        BYTES,
    )
)
def advance(
    arrays: Any, plans: Array, tape: Any, walks: Array, nodes: Array, mine: bytes, theirs: bytes
) -> int:
    """Go on writing. With `walk.ply` below 0 it starts a fact, from these stones and the first node.

    After `ASKING`, the caller leaves just one move in the node's row of `plan.order`, and sets its `count`.
    """
    states, table, lists, lacks, pool = arrays
    state, plan, walk = states[0], plans[0], walks[0]
    board = state, table, lists, lacks, pool
    if walk.ply < 0:
        set_up(state, lists, lacks, mine, theirs)
        status = _open_root(board, tape, walk, nodes[0])
        if status != OPENED:
            return status
    for _ in range(_NODES_BETWEEN_PAUSES):
        if not has_room(tape):
            break
        node = nodes[walk.ply]
        if node.taken == _UNOPENED:
            status = _open(board, plan, tape, walk, node)
            node.taken = _UNOPENED if status == SEARCHING else 0
            if status != OPENED:
                _pack_stones(state, walk)
                return status
        if node.taken < node.count:
            cell, child = I(plan.order[walk.ply, node.taken]), nodes[walk.ply + 1]
            write(tape, cell)
            _place(board, walk, cell, node.side, I(1))
            child.side, child.taken, child.faced = 1 - node.side, _UNOPENED, NO_CELL
            child.left = node.left - (node.side == ATTACKER and node.left < NEVER)
            child.by = BY_THREATS if cell == THREATS else node.by
            if cell != THREATS and walk.completing_wins:
                child.faced = threat_through(state, lists, lacks, node.side, cell)
            walk.ply += 1
            continue
        if node.is_listing:
            write(tape, I(END))
        if node.keep != _NO_KEEP:
            keep(tape, node, node.depth if walk.wins else node.left)
        walk.ply -= 1
        if walk.ply < 0:
            return DONE
        parent = nodes[walk.ply]
        _place(board, walk, I(plan.order[walk.ply, parent.taken]), parent.side, I(-1))
        parent.taken += 1
        parent.depth = max(parent.depth, node.depth + (parent.side == ATTACKER))
    return PAUSED
