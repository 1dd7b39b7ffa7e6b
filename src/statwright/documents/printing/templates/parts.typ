// The parts of a sheet. Their data is described in pages.py.

#import "style.typ": *

#let row-height = 15pt

#let heading-rule(label, columns: (), width: auto) = block(
  width: 100%, stroke: (bottom: 0.9pt + accent), inset: (bottom: 3pt), below: 3pt, sticky: true,
  grid(
    columns: (1fr,) + columns.map(_ => width),
    column-gutter: 2pt,
    align: (x, _) => bottom + if x == 0 { left } else { center },
    text(fill: accent, weight: "bold", size: 10.5pt, label),
    ..columns.map(caption),
  ),
)

#let marked(line, value) = {
  strong(value)
  if line.changed != 0 { text(fill: accent, if line.changed > 0 { "↑" } else { "↓" }) }
}

// A box that leaves room to cross a number out and pencil another.
#let number-box(body, height: 13.5pt) = grid(
  columns: 100%, rows: auto,
  block(width: 100%, stroke: outline, radius: 2.5pt, grid(
    columns: (0pt, 1fr), align: center + horizon, box(height: height), pad(2pt, body),
  )),
)

#let ruled(body) = block(
  width: 100%, stroke: (bottom: hairline),
  grid(columns: (0pt, 1fr), align: horizon, box(height: row-height), pad(y: 2.5pt, body)),
)

#let pool-box(pool) = block(width: 100%, stroke: 0.9pt + accent, radius: 5pt, inset: 6pt, breakable: false, {
  text(fill: accent, weight: "bold", size: 10.5pt, pool.label)
  v(5pt, weak: true)
  let figure(body) = number-box(text(size: 14pt, body), height: 24pt)
  grid(
    columns: (1fr, 2fr, 1fr), column-gutter: 4pt, row-gutter: 3pt, align: center,
    figure(marked(pool, pool.max)),
    figure(align(left, pad(left: 3pt, text(fill: faint, pool.current)))),
    figure(text(fill: faint, pool.temp)),
    ..("Maximum", "Current", "Temporary").map(caption),
  )
})

#let plot(plot) = align(center, box(width: 112pt, height: 58pt, stroke: outline, radius: 2.5pt, {
  place(horizon, line(length: 100%, stroke: hairline))
  place(center, line(length: 100%, angle: 90deg, stroke: hairline))
  for (corner, name) in (top + left, top + right, bottom + left, bottom + right).zip(plot.corners) {
    place(corner, pad(3pt, caption(name)))
  }
  if plot.point != none {
    let (x, y) = plot.point
    place(top + left, dx: x * 100% - 2.5pt, dy: y * 100% - 2.5pt, circle(radius: 2.5pt, fill: accent))
  }
}))

#let longest(texts) = calc.max(0, ..texts.map(each => if each == none { 0 } else { each.clusters().len() }))

#let values-block(panel) = {
  let box-width = calc.max(34pt, 7pt + 5.4pt * longest(panel.lines.filter(l => l.boxed).map(l => l.text)))
  let part-letters = longest(panel.lines.map(l => l.parts).flatten())
  let part-width = calc.min(calc.max(27pt, 4.6pt * part-letters), 72pt / calc.max(1, panel.columns.len()))
  heading-rule(panel.label, columns: panel.columns, width: part-width)
  for line in panel.lines {
    let value = marked(line, line.text)
    let boxed = line.boxed or line.parts.len() > 0
    let label-width = if boxed or line.label.len() > 24 { 1fr } else { auto }
    block(spacing: 2pt, grid(
      columns: (label-width, if boxed { box-width } else { 1fr }) + line.parts.map(_ => part-width),
      column-gutter: if boxed { 2pt } else { 5pt },
      align: horizon,
      line.label,
      if boxed { number-box(value) } else { ruled(align(right, value)) },
      ..line.parts.map(part => if part != none { ruled(align(center, part)) }),
    ))
  }
  if panel.plot != none { v(4pt, weak: true); plot(panel.plot) }
}

#let table-block(panel) = {
  let width = calc.min(34pt, 110pt / calc.max(1, panel.columns.len()))
  heading-rule(panel.label, columns: panel.columns, width: width)
  for line in panel.lines {
    block(spacing: 0pt, ruled(grid(
      columns: (1fr,) + line.parts.map(_ => width),
      column-gutter: 2pt,
      line.label,
      ..line.parts.map(part => align(center, part)),
    )))
  }
}

#let matrix-block(panel) = {
  let cell(line) = grid(
    columns: (1fr, 44pt), column-gutter: 6pt, align: (right + horizon, horizon),
    text(size: 11.5pt, line.label),
    number-box(text(size: 14pt, marked(line, line.text)), height: 24pt),
  )
  heading-rule(panel.label)
  grid(
    columns: (auto,) + panel.columns.map(_ => 1fr),
    gutter: 5pt,
    align: (x, _) => horizon + if x == 0 { left } else { right },
    none,
    ..panel.columns.map(name => box(width: 44pt, align(center, caption(name)))),
    ..panel.lines.chunks(panel.columns.len()).enumerate().map(((index, lines)) => (
      caption(panel.rows.at(index, default: "")), ..lines.map(cell),
    )).flatten(),
  )
}

// A list, with empty lines after it up to the given number of rows.
#let list-block(listing, rows) = {
  let count = listing.columns.len()
  let width = calc.min(52pt, 150pt / calc.max(1, count))
  heading-rule(listing.label, columns: listing.columns, width: width)
  set block(spacing: 0pt)
  for item in listing.items {
    ruled(grid(
      columns: (1fr,) + (width,) * count,
      column-gutter: 2pt,
      [#strong(item.name) #text(size: 0.9em, item.remarks)],
      ..item.cells.map(each => align(center, each)),
    ))
  }
  for _ in range(calc.max(1, rows - listing.items.len())) { ruled(none) }
}
