"""The proof checker. It follows a certificate's steps, and knows nothing of how they were found.

Beyond the rules it knows the facts that are named in capitals here, and argued in docs/proofs.md. Each
`raise Invalid` is one rule, and the tests have a false proof that only that rule rejects. This one source
runs both as it is and compiled. facts.py sets up `state` and `data`.

`data.lacks` counts the stones that each goal still needs; a stone in the way adds `SPOILT`. The attacker's
goals come first. `data.lists` packs the cells of each goal, and then what each stone does to the counts.
`state.listed[level]` marks the moves that are dealt with at each node on the way here.

Numba compiles no mutual recursion, so one function follows both sides' turns.
"""

from typing import Any

from ttt_logic.formats.certificates import ALL, BLOCK, END, GIVE, KEEP, PAIRS, PASS, REST, SEE

ATTACKER, DEFENDER, CLOSED, FREE = 0, 1, 2, 3
NO_CELL, MANY = -1, -2
SPOILT, FOREVER = 1024, 1000  # both above any number of cells, and a spoilt goal is never within reach
FINEST = 40
ONE = 1 << FINEST  # potentials are in fixed point


class Invalid(Exception):
    """Why the steps do not prove their fact."""


class Stopped(Exception):
    """The check was told to stop."""


# The rules of the game.


def cells_of(data: Any, goal: int) -> Any:
    return data.lists[data.lists[goal] : data.lists[goal + 1]]


def effects_of(state: Any, data: Any, stone: int, cell: int) -> Any:
    """Each is twice a goal's number, plus 1 if the stone is in its way."""
    at = state.goals + stone * state.cells + cell
    return data.lists[data.lists[at] : data.lists[at + 1]]


def goals_of(state: Any, side: int) -> range:
    return range(side * state.attackers, state.goals if side == DEFENDER else state.attackers)


def count(state: Any, data: Any, stone: int, cell: int, sign: int) -> None:
    lines = 0
    for effect in effects_of(state, data, stone, cell):
        before = data.lacks[effect >> 1]
        data.lacks[effect >> 1] = after = before + sign * (SPOILT if effect & 1 else -1)
        lines += int(after == 0) - int(before == 0)
    state.lines[cell // state.board_size] += lines


def put(state: Any, data: Any, stone: int, cell: int) -> None:
    state.stone[cell], state.trail[state.placed] = stone, cell
    state.placed += 1
    count(state, data, stone, cell, 1)


def take_back(state: Any, data: Any, placed: int) -> None:
    while state.placed > placed:
        state.placed -= 1
        cell = state.trail[state.placed]
        count(state, data, state.stone[cell], cell, -1)
        state.stone[cell] = FREE


def is_legal(state: Any, cell: int) -> Any:
    return state.stone[cell] == FREE and state.lines[cell // state.board_size] == 0


def can_move(state: Any) -> bool:
    for cell in range(state.cells):
        if is_legal(state, cell):
            return True
    return False


def has_ended(state: Any) -> bool:
    for board in range(state.cells // state.board_size):
        if state.lines[board] == 0:
            return False
    return True


def play(state: Any, data: Any, stone: int, cell: int) -> None:
    if not (0 <= cell < state.cells and is_legal(state, cell)):
        raise Invalid("the step is no legal move")
    put(state, data, ATTACKER if state.shares_stones else stone, cell)


def loses_at_once(state: Any, data: Any, side: int, cell: int) -> bool:
    if state.completing_wins:
        return False
    play(state, data, side, cell)
    ended = has_ended(state)
    take_back(state, data, state.placed - 1)
    return ended


def threat(state: Any, data: Any, side: int) -> int:
    """The cell where the side is sure to complete a goal, if completing wins; else `NO_CELL` or `MANY`."""
    found = NO_CELL
    for goal in goals_of(state, side):
        if data.lacks[goal] == 1 and state.completing_wins:
            for cell in cells_of(data, goal):
                if state.stone[cell] == FREE and cell != found and not may_be_hidden(state, cell):
                    found = int(cell) if found == NO_CELL else MANY
    return found


def survives(threat: int, move: int) -> bool:
    """THREAT: whoever is left a threat wins with its next move."""
    return threat != NO_CELL and threat != move


# Reading steps, and referring to earlier ones.


def heed_stop(state: Any) -> None:
    if state.stopped:
        raise Stopped


def read(state: Any, data: Any) -> int:
    heed_stop(state)
    if state.at >= len(data.steps):
        raise Invalid("the steps stop short")
    step = int(data.steps[state.at])
    state.at += 1
    if not state.passing_never_helps and step in (PASS, REST, ALL, BLOCK, GIVE, PAIRS):
        raise Invalid("the step rests on stones never hurting, which is not so in this game")
    return step


def enter(state: Any, level: int) -> None:
    """Begin a node, at which no move has been listed."""
    if level >= state.levels:
        raise Invalid("the steps nest deeper than any game")
    for cell in range(state.cells):
        state.listed[level][cell] = 0


def keep(state: Any, data: Any, moves: int) -> None:
    for cell in range(state.cells):
        data.kept[state.kept * state.cells + cell] = state.stone[cell]
    data.kept_moves[state.kept], data.kept_blocking[state.kept] = moves, state.blocking
    state.kept += 1


def fetch(state: Any, data: Any) -> int:
    """SYMMETRY: put a kept position in `state.there`, as seen from here. facts.py verifies the symmetries."""
    kept, symmetry = read(state, data), read(state, data)
    if not 0 <= kept < state.kept:
        raise Invalid("it refers to a position that has not been proved")
    if not 0 <= symmetry < len(data.symmetries) // state.cells:
        raise Invalid("it refers to a symmetry that is not listed")
    same = True
    for cell in range(state.cells):
        state.there[cell] = data.kept[kept * state.cells + data.symmetries[symmetry * state.cells + cell]]
        same = same and state.there[cell] == state.stone[cell]
    if not (same or state.passing_never_helps):
        raise Invalid("it refers to another position, in a game where a stone can hurt")
    return kept


def holds_cell(data: Any, goal: int, cell: int) -> bool:
    for member in cells_of(data, goal):
        if member == cell:
            return True
    return False


def is_as_near(data: Any, side: int, near: int, high: Any, far: int, low: Any) -> bool:
    """All that goal `near` lacks on the board `high` is free there, and goal `far` lacks it on `low`."""
    for cell in cells_of(data, near):
        if high[cell] != side and not (high[cell] == low[cell] == FREE and holds_cell(data, far, cell)):
            return False
    return True


def has_as_near(state: Any, data: Any, side: int, high: Any, far: int, low: Any) -> bool:
    heed_stop(state)
    for near in goals_of(state, side):
        if is_as_near(data, side, near, high, far, low):
            return True
    return False


def is_as_good(state: Any, data: Any, side: int, high: Any, low: Any, reach: int) -> bool:
    """COMPARISON: for each goal that the side can reach on `low`, it has one as near on `high`."""
    for far in goals_of(state, side):
        lacks = 0
        for cell in cells_of(data, far):
            lacks += 0 if low[cell] == side else 1 if low[cell] == FREE else SPOILT
        if lacks > reach:
            continue
        if side == DEFENDER and state.blocking:
            return False
        # The same goal usually serves, which saves the search.
        if not (
            is_as_near(data, side, far, high, far, low) or has_as_near(state, data, side, high, far, low)
        ):
            return False
    return True


# A win.


def may_be_hidden(state: Any, cell: int) -> bool:
    """HIDDEN STONES: each `REST` is a stone of the defender on some cell that its node did not list."""
    for rest in range(state.rests):
        if not state.listed[state.rest_levels[rest]][cell]:
            return True
    return False


def has_counter(state: Any, data: Any) -> bool:
    """Whether the defender may complete a goal now, if each hidden stone that can help with it does."""
    for goal in goals_of(state, DEFENDER):
        if data.lacks[goal] <= 1 + state.rests:
            helpers = 0
            for rest in range(state.rests):
                touches = False
                for cell in cells_of(data, goal):
                    touches |= state.stone[cell] == FREE and not state.listed[state.rest_levels[rest]][cell]
                helpers += touches
            if data.lacks[goal] <= 1 + helpers:
                return True
    return False


def follow_win(state: Any, data: Any, level: int, attacking: bool) -> int:
    """The attacker's moves in the longest line from here."""
    placed, step = state.placed, read(state, data)
    if attacking:
        play(state, data, ATTACKER, step)
        if may_be_hidden(state, step):
            raise Invalid("an unlisted reply of the defender may have taken the cell")
        if has_ended(state) and not state.completing_wins:
            raise Invalid("the attacker's move loses")
        depth = 1 if has_ended(state) else 1 + follow_win(state, data, level, not attacking)
        take_back(state, data, placed)
        return depth
    enter(state, level)
    if step == KEEP:
        depth = follow_win(state, data, level + 1, attacking)
        keep(state, data, depth)
        return depth
    if step == SEE:
        depth = data.kept_moves[fetch(state, data)]
        if state.rests:
            raise Invalid("it refers to a position that has no unlisted replies")
        if not is_as_good(state, data, ATTACKER, state.stone, state.there, depth):
            raise Invalid("it refers to a position where the attacker is better off")
        if not is_as_good(state, data, DEFENDER, state.there, state.stone, depth):
            raise Invalid("it refers to a position where the defender is worse off")
        return int(depth)

    if not can_move(state):
        raise Invalid("the board is full, and the game is drawn")
    if state.completing_wins and has_counter(state, data):
        raise Invalid("the defender may complete a line first")
    made, depth = threat(state, data, ATTACKER), 0
    if state.by_threats and made == NO_CELL:
        raise Invalid("the defender faces no threat")
    while step != END and step != REST:
        play(state, data, DEFENDER, step)
        depth = max(depth, follow_win(state, data, level + 1, not attacking))
        take_back(state, data, placed)
        state.listed[level][step], step = 1, read(state, data)
    if step == REST:
        state.rest_levels[state.rests] = level
        state.rests += 1
        depth = max(depth, follow_win(state, data, level + 1, not attacking))
        state.rests -= 1
        return depth
    for cell in range(state.cells):
        if is_legal(state, cell) and not state.listed[level][cell]:
            if not (survives(made, cell) or loses_at_once(state, data, DEFENDER, cell)):
                raise Invalid("a defence is not answered")
            depth = max(depth, state.completing_wins)
    return depth


# No win.


def weight(lacks: int) -> int:
    """2 ** -lacks, rounded up."""
    return ONE >> min(lacks, FINEST)


def close_pairs(state: Any, data: Any, left: int) -> None:
    """PAIRS: the defender answers each with its partner. That blocks every goal that holds a whole pair."""
    cell = read(state, data)
    for goal in goals_of(state, ATTACKER):
        data.unpaired[goal] = data.lacks[goal] <= left
    while cell != END:
        partner = read(state, data)
        play(state, data, CLOSED, cell)
        play(state, data, CLOSED, partner)
        for effect in effects_of(state, data, CLOSED, cell):
            if holds_cell(data, effect >> 1, partner):
                data.unpaired[effect >> 1] = 0
        cell = read(state, data)
    for goal in goals_of(state, ATTACKER):
        if data.unpaired[goal] and data.lacks[goal] > left:
            raise Invalid("a goal has a paired cell, but no whole pair")


def give_cells(state: Any, data: Any, level: int) -> None:
    """MORE STONES: a defence against the attacker's holding all these cells holds against any of them."""
    cell = read(state, data)
    while cell != END:
        play(state, data, ATTACKER, cell)
        state.listed[level][cell], cell = 1, read(state, data)


def is_dominated(state: Any, data: Any, level: int, cell: int, left: int) -> bool:
    """DOMINATION: a move that is known to fail lies on every goal within reach that this one lies on."""
    for better in range(state.cells):
        dominates = state.listed[level][better] != 0
        for effect in effects_of(state, data, CLOSED, cell):
            if not dominates:
                break
            goal = effect >> 1
            dominates = data.lacks[goal] > left - (goal >= state.attackers) or holds_cell(data, goal, better)
        if dominates:
            return True
    return False


def weigh(state: Any, data: Any, left: int) -> int:
    """The potential of the goals that stay within reach if the attacker plays on none of them.

    For each cell, `state.gain` is what a move there adds, and `state.nearest` what its nearest goal lacks.
    """
    potential = 0
    for cell in range(state.cells):
        state.gain[cell], state.nearest[cell] = 0, SPOILT
    for goal in goals_of(state, ATTACKER):
        lacks = data.lacks[goal]
        if lacks <= left and state.completing_wins:
            lasting = weight(lacks) if lacks < left else 0
            potential += lasting
            for cell in cells_of(data, goal):
                state.gain[cell] += weight(lacks - 1) - lasting
                state.nearest[cell] = min(state.nearest[cell], lacks)
    return potential


def require_every_try(state: Any, data: Any, level: int, left: int) -> None:
    """Each move of the attacker that was not listed must fail for a reason that needs no search."""
    potential, danger, listed = weigh(state, data, left), threat(state, data, DEFENDER), state.listed[level]
    for cell in range(state.cells):
        if is_legal(state, cell) and not listed[cell]:
            if state.nearest[cell] == 1:
                raise Invalid("the attacker can complete a line")
            # POTENTIAL: below 1, with the defender to move, it blocks every goal.
            blocked = state.completing_wins and potential + state.gain[cell] < ONE
            no_threat = state.by_threats and state.nearest[cell] > 2
            listed[cell] = (
                blocked or no_threat or survives(danger, cell) or loses_at_once(state, data, ATTACKER, cell)
            )
    for cell in range(state.cells):
        unanswered = is_legal(state, cell) and not listed[cell]
        if unanswered and not (state.passing_never_helps and is_dominated(state, data, level, cell, left)):
            raise Invalid("a move of the attacker is not answered")


def give_up_goals(state: Any, data: Any, sign: int) -> None:
    """BLOCKING: a defence that never counts on the defender's own goals holds with them too."""
    state.blocking += sign
    for goal in goals_of(state, DEFENDER):
        data.lacks[goal] += sign * SPOILT


def follow_no_win(state: Any, data: Any, level: int, attacking: bool, left: int) -> None:
    """The attacker has `left` moves, or `FOREVER`."""
    placed, step = state.placed, read(state, data)
    enter(state, level)
    if not attacking and step == END:
        if can_move(state) and not (state.by_threats and threat(state, data, ATTACKER) == NO_CELL):
            raise Invalid("the defender has to move")
    elif not attacking:
        if step != PASS:
            play(state, data, DEFENDER, step)
        if not has_ended(state):
            follow_no_win(state, data, level + 1, not attacking, left)
        elif not state.completing_wins:
            raise Invalid("the defender's move loses")
    elif step == KEEP:
        follow_no_win(state, data, level + 1, attacking, left)
        keep(state, data, left)
    elif step == SEE:
        kept = fetch(state, data)
        if data.kept_moves[kept] < left:
            raise Invalid("it refers to a position where the attacker has fewer moves")
        if not is_as_good(state, data, ATTACKER, state.there, state.stone, left):
            raise Invalid("it refers to a position where the attacker is worse off")
        only_blocks = data.kept_blocking[kept]
        if not (only_blocks or is_as_good(state, data, DEFENDER, state.stone, state.there, left - 1)):
            raise Invalid("it refers to a position where the defender is better off")
    elif step == BLOCK:
        give_up_goals(state, data, 1)
        follow_no_win(state, data, level + 1, attacking, left)
        give_up_goals(state, data, -1)
    elif step == GIVE:
        give_cells(state, data, level)
        if has_ended(state):
            raise Invalid("the cells that the attacker is given complete a line")
        follow_no_win(state, data, level + 1, attacking, left)
    elif step == PAIRS:
        close_pairs(state, data, left)
        follow_no_win(state, data, level + 1, attacking, left)
    else:
        while step != END:
            if step == ALL:
                give_cells(state, data, level)
            else:
                play(state, data, ATTACKER, step)
                state.listed[level][step] = 1
            if not has_ended(state):
                follow_no_win(state, data, level + 1, not attacking, left - (left != FOREVER))
            elif state.completing_wins:
                raise Invalid("the attacker's move wins")
            take_back(state, data, placed)
            step = read(state, data)
        if left > 0:
            require_every_try(state, data, level, left)
    take_back(state, data, placed)


def set_up(state: Any, data: Any, start: Any) -> None:
    take_back(state, data, 0)
    for cell in range(state.cells):
        if start[cell] != FREE:
            put(state, data, start[cell], cell)
    if has_ended(state):
        raise Invalid("the game is over at the start")
