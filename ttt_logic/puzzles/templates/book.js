
"use strict";
const { sentences, puzzles } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const OUTLINES = { O: '<circle cx="20" cy="20" r="11"/>', X: '<path d="M10 10l20 20m0-20l-20 20"/>' };
const NOT_WRONG = ["aside", "unsettled"];

// Storage may be switched off, and the book must still work.
const memory = {
  read(key) {
    try { return localStorage.getItem("ttt_logic " + key); } catch { return this[key] ?? null; }
  },
  write(key, value) {
    try { localStorage.setItem("ttt_logic " + key, value); } catch { this[key] = value; }
  },
};
const placeKey = "place " + puzzles[0].id + puzzles.length;

let index, puzzle, names, cells, turns, hinted, revealed, refused;

// A turn is { move, verdict, reply, right, next, block }: `next` is a step's number, or the cells of the final line.
const lastTurn = () => turns[turns.length - 1];
const failed = () => turns.length > 0 && !lastTurn().right;
const solved = () => turns.length > 0 && Array.isArray(lastTurn().next);
const step = () => puzzle.steps[turns.length ? lastTurn().next : 0];
const stopped = () => revealed || solved() || failed();
const foulAt = (cell) => (stopped() ? undefined : step().fouls[cell]);
const sideName = (mark) => (!puzzle.black ? mark : mark === puzzle.black ? "Black" : "White");

function element(tag, className, text, parent) {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  parent.append(made);
  return made;
}

function openPuzzle(number) {
  index = (number + puzzles.length) % puzzles.length;
  puzzle = puzzles[index];
  names = puzzle.names.split(" ");
  [turns, hinted, revealed] = [[], null, false];
  memory.write(placeKey, index);
  byId("number").textContent = `Puzzle ${index + 1} of ${puzzles.length}`;
  byId("grade").textContent = puzzle.grade ? "●".repeat(puzzle.grade) + "○".repeat(5 - puzzle.grade) : "";
  byId("grade").title = `Grade ${puzzle.grade} of 5`;
  byId("goal").textContent = puzzle.goal;
  byId("origin").textContent = puzzle.origin.heading;
  byId("rules").textContent = puzzle.rules;
  const hadFocus = byId("board").contains(document.activeElement);
  buildBoard();
  render();
  if (hadFocus) cells[0].focus();
  byId("contents").children[index].scrollIntoView({ block: "nearest", inline: "nearest" });
}

function buildBoard() {
  const [width, height, layers] = puzzle.size;
  const label = (text, layer) => element("span", "label", puzzle.coordinates ? text : "", layer).setAttribute("aria-hidden", true);
  byId("board").replaceChildren();
  cells = [];
  for (let at = 0; at < layers; at++) {
    const layer = element("div", puzzle.black ? "layer crossings" : "layer", "", byId("board"));
    layer.style.setProperty("--columns", width);
    layer.style.setProperty("--rows", height);
    for (let row = 0; row < height; row++) {
      label(height - row, layer);
      for (let column = 0; column < width; column++) {
        const cell = cells.length;
        const button = element("button", "cell", "", layer);
        button.dataset.cell = cell;
        button.tabIndex = cell ? -1 : 0;
        button.onclick = () => play(cell);
        button.onfocus = () => cells.forEach((other) => (other.tabIndex = other === button ? 0 : -1));
        cells.push(button);
      }
    }
    label("", layer);
    for (let column = 0; column < width; column++) label(names[column][0], layer);
  }
}

function stones() {
  const board = [...puzzle.board].map((mark) => (mark === "." ? null : { mark }));
  if (revealed) puzzle.line.forEach((cell, at) => (board[cell] = { mark: puzzle.marks[at % 2], number: at + 1 }));
  for (const turn of revealed ? [] : turns) {
    board[turn.move] = { mark: puzzle.marks[0] };
    if (turn.reply !== null) board[turn.reply] = { mark: puzzle.marks[1], fresh: turn === lastTurn() && hinted === null };
  }
  return board;
}

// One crossing of a five-in-a-row board: its share of the grid, and the stone or the foul on it.
function crossing(stone, cell) {
  const [width, height] = puzzle.size;
  const [column, row] = [cell % width, Math.floor(cell / width)];
  const across = `M${column ? 0 : 20} 20H${column < width - 1 ? 40 : 20}`;
  const down = `M20 ${row ? 0 : 20}V${row < height - 1 ? 40 : 20}`;
  const star = puzzle.stars.includes(cell) ? '<circle class="star" cx="20" cy="20" r="4"/>' : "";
  const grid = `<path class="grid" d="${across}${down}"/>${star}`;
  if (!stone) return grid + (foulAt(cell) ? `<g class="foul">${OUTLINES.X}</g>` : "");
  const number = stone.number ? `<text x="20" y="27.5">${stone.number}</text>` : "";
  return `${grid}<g class="${sideName(stone.mark)}${stone.fresh ? " reply" : ""}"><circle cx="20" cy="20" r="17"/>${number}</g>`;
}

function square(stone, cell) {
  if (!stone) return puzzle.coordinates ? "" : `<text class="name" x="8" y="9">${cell}</text>`;
  const badge = `<rect x="6" y="6" width="28" height="28" rx="${stone.mark === "O" ? 14 : 3}"/><text x="20" y="25.5">${stone.number}</text>`;
  return `<g class="${stone.mark}${stone.fresh ? " reply" : ""}">${stone.number ? badge : OUTLINES[stone.mark]}</g>`;
}

function render() {
  const board = stones();
  const last = revealed ? undefined : lastTurn();
  const lit = !last ? [] : solved() ? last.next : [last.reply];
  const drawing = puzzle.black ? crossing : square;
  cells.forEach((button, cell) => {
    button.innerHTML = `<svg viewBox="0 0 40 40" aria-hidden="true">${drawing(board[cell], cell)}</svg>`;
    const content = board[cell] ? sideName(board[cell].mark) : foulAt(cell) ? `forbidden to Black, ${foulAt(cell)}` : "empty";
    button.setAttribute("aria-label", `${names[cell]}, ${content}`);
    button.setAttribute("aria-disabled", Boolean(stopped() || board[cell] || step().closed.includes(cell)));
    button.classList.toggle("lit", lit.includes(cell));
    button.classList.toggle("hint", cell === hinted);
    button.classList.toggle("wrong", Boolean(last && !last.right && !NOT_WRONG.includes(last.verdict) && cell === last.move));
  });
  byId("message").textContent = message();
  byId("message").className = refused ? "bad" : !last || hinted !== null || NOT_WRONG.includes(last.verdict) ? "" : last.right ? "good" : "bad";
  refused = null;
  byId("undo").disabled = !turns.length && !revealed;
  byId("hint").disabled = revealed || solved();
  byId("undo").classList.toggle("urged", !revealed && failed());
  byId("next").classList.toggle("urged", revealed || solved());
  [...byId("contents").children].forEach((button, at) => {
    button.className = memory.read(puzzles[at].id) || "";
    button.setAttribute("aria-label", `Puzzle ${at + 1}${button.className ? ", " + button.className : ""}`);
    if (at === index) button.setAttribute("aria-current", "page");
    else button.removeAttribute("aria-current");
  });
  const done = puzzles.filter((one) => memory.read(one.id) === "solved").length;
  byId("progress").textContent = `${done} of ${puzzles.length} solved`;
}

function message() {
  if (refused) return refused;
  if (revealed) return `Solution: ${puzzle.line.map((cell) => names[cell]).join(" ")}.${puzzle.remark} ${puzzle.origin.sequel}`;
  if (hinted !== null) return `Try ${names[hinted]}.`;
  if (!turns.length) return "Your move." + (Object.keys(step().fouls).length ? " A red cross marks a point that Black may not play." : "");
  const { move, verdict, reply, block } = lastTurn();
  const left = puzzle.depth - turns.length;
  const words = { move: names[move], reply: names[reply], block, left: left + 1, foe: puzzle.foe, by: puzzle.by };
  const sentence = sentences[verdict].replace(/\{(\w+)\}/g, (_, name) => words[name]);
  const sequel = solved() || (turns.length === 1 && move === puzzle.origin.played) ? puzzle.origin.sequel : "";
  return [sentence, sequel, solved() ? "" : failed() ? "Undo, and try again." : `Now win in ${left}.`].filter(Boolean).join(" ");
}

function play(cell) {
  if (cells[cell].getAttribute("aria-disabled") === "true") {
    refused = foulAt(cell) && `Black may not play ${names[cell]}: renju forbids the ${foulAt(cell)}.`;
    if (refused) render();
    return;
  }
  const { right, wrong, usual } = step();
  const [verdict, reply, next, block] = right[cell] || wrong[cell] || usual;
  turns.push({ move: cell, verdict, reply, next, block, right: cell in right });
  hinted = null;
  if (solved()) memory.write(puzzle.id, "solved");
  render();
}

const actions = {
  hint() {
    if (revealed || solved()) return;
    if (failed()) turns.pop();
    hinted = step().hint;
    render();
  },
  undo() {
    if (!revealed) turns.pop();
    [hinted, revealed] = [null, false];
    render();
  },
  solution() {
    [hinted, revealed] = [null, true];
    if (!memory.read(puzzle.id)) memory.write(puzzle.id, "seen");
    render();
  },
  next: () => openPuzzle(index + 1),
  previous: () => openPuzzle(index - 1),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const width = puzzle.size[0];
  const shift = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -width, ArrowDown: width }[event.key];
  const action = Object.keys(actions).find((name) => name[0] === event.key.toLowerCase());
  if (shift) {
    const at = cells.indexOf(document.activeElement);
    (at < 0 ? cells.find((cell) => cell.tabIndex === 0) : cells[at + shift] || cells[at]).focus();
    event.preventDefault();
  } else if (action) actions[action]();
});

for (const name of ["hint", "undo", "solution", "next"]) byId(name).onclick = actions[name];
puzzles.forEach((_, at) => (element("button", "", at + 1, byId("contents")).onclick = () => openPuzzle(at)));
byId("player").hidden = false;
openPuzzle(Number(memory.read(placeKey)) || 0);
