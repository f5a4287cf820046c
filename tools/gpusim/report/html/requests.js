// What `gpusim steps` adds: where the lanes of a warp's requests fall among sectors and banks.

const SECTOR_BYTES = 32;
const BANK_COUNT = 32;
const WORD_BYTES = 4;

const upTo = (count) => [...Array(count).keys()];

/** The lanes that touch each piece of memory, by the piece's number, in order. */
function lanesByPiece(request, pieceBytes) {
  const pieces = new Map();
  request.addresses.forEach((address, lane) => {
    if (address === null) return;
    for (let piece = Math.floor(address / pieceBytes); piece * pieceBytes < address + request.bytes; piece++)
      pieces.set(piece, [...(pieces.get(piece) ?? []), lane]);
  });
  return new Map([...pieces].sort(([a], [b]) => a - b));
}

function wordCell(request, lanes, isWaste) {
  if (!lanes) return element("span.word");
  const title = lanes.map((lane) => `lane ${lane}: ${request.elements[lane]}`).join("\n");
  return element(isWaste ? "span.word.waste" : "span.word.used", { title }, lanes[0] + (lanes.length > 1 ? "+" : ""));
}

function sectorPicture(request) {
  const words = lanesByPiece(request, WORD_BYTES);
  const sectors = [...lanesByPiece(request, SECTOR_BYTES).keys()];
  const perSector = SECTOR_BYTES / WORD_BYTES;
  const used = lanesByPiece(request, 1).size;
  const moved = sectors.length * SECTOR_BYTES;
  return [
    element("p", `${counted(sectors.length, "sector")}: ${grouped(used)} of ${grouped(moved)} bytes are used`),
    element("div.sectors", sectors.map((sector) => {
      const cells = upTo(perSector).map((word) => wordCell(request, words.get(sector * perSector + word)));
      return element("div.sector", cells);
    })),
  ];
}

/** Wide accesses are served a group of lanes at a time, so that depth alone is no conflict for them. */
function bankPicture(request) {
  const banks = upTo(BANK_COUNT).map(() => []);
  for (const [word, lanes] of lanesByPiece(request, WORD_BYTES)) banks[word % BANK_COUNT].push(lanes);
  const depth = Math.max(...banks.map((bank) => bank.length));
  const crowding = depth > 1 ? `${depth} words in the fullest` : "one word in each";
  const conflicts = (level) => level > 0 && request.bytes <= WORD_BYTES;
  return [
    element("p", `${counted(banks.filter((bank) => bank.length).length, "bank")}, with ${crowding}`),
    element("div.banks", banks.map((bank, number) => element("div", element("span.bank", String(number)),
      upTo(depth).map((level) => wordCell(request, bank[level], conflicts(level)))))),
  ];
}

function requestSection(steps) {
  const cards = steps.requests.map((request) => element("div.card.minor",
    element("b", placeName(request)), " ", element("code", sourceText(request)),
    element("p.faint", element("code", request.instruction)),
    request.space === "shared" ? bankPicture(request) : sectorPicture(request)));
  const { skipped, logged, fetched } = steps;
  const range = `steps ${grouped(skipped + 1)} to ${grouped(skipped + logged)} of ${grouped(fetched)}`;
  const more = logged < fetched && "; --skip and --count pick others";
  const legend = "A square is 4 bytes, with the first lane that wants it; + means more lanes. Repeats are left out.";
  return logged && section(`Requests of warp ${steps.warp} in block (${steps.block.join(", ")})`, [
    element("p", element("code", steps.kernel), `, launch ${steps.launch}, ${range}`, more),
    element("p.faint", cards.length ? legend : "None goes to global or shared memory."),
    cards,
  ]);
}
