// The parts of a sheet. Their data is described in pages.py.
// Each is one flat grid, since nested ones take Typst many times the time and memory.

#import "style.typ": *

#let row-height = 15.5pt
// Makes a row of ordinary text that high.
#let padding = (y: 4.5pt)

#let tabulated(label, captions, widths, cells, ..settings) = grid(
  columns: (1fr,) + widths,
  align: (x, y) => if y == 0 { bottom } else { horizon } + if x == 0 { left } else { center },
  ..settings,
  grid.header(..(
    text(fill: accent, weight: "bold", size: 10.5pt, label), ..captions.map(caption),
  ).map(grid.cell.with(stroke: (bottom: 0.9pt + accent), inset: (bottom: 3pt)))),
  ..cells,
)

#let heading-rule(label) = block(below: 5pt, sticky: true, tabulated(label, (), (), ()))

#let marked(line, value) = {
  strong(value)
  if line.changed != 0 { text(fill: accent, if line.changed > 0 { "↑" } else { "↓" }) }
}

// Leaves room to cross a number out and pencil another.
#let number-box(body, height, side: center) = rect(
  width: 100%, height: height, stroke: outline, radius: 2.5pt, inset: (x: 3pt, y: 0pt),
  align(side + horizon, body),
)

#let pool-box(pool) = rect(width: 100%, stroke: 0.9pt + accent, radius: 5pt, inset: 6pt, {
  let figure(number, fill: faint) = text(size: fitting(number, 14pt, 4), fill: fill, number)
  let fields = (
    (40pt, "Maximum", number-box(marked(pool, figure(pool.max, fill: black)), 24pt)),
    (1fr, "Current", number-box(figure(pool.current), 24pt, side: left)),
  )
  if pool.temp != none { fields.push((40pt, "Temporary", number-box(figure(pool.temp), 24pt))) }
  grid(
    columns: fields.map(field => field.at(0)), gutter: 4pt, align: center,
    grid.cell(colspan: fields.len(), align: left, text(fill: accent, size: 10.5pt, strong(pool.label))),
    ..fields.map(field => field.at(2)),
    ..fields.map(field => caption(field.at(1))),
  )
})

// A value's parts, each after its label, or with a gap to fill in.
#let labelled-parts(line, labels) = for (label, part) in labels.zip(line.parts) {
  let gap = box(width: 13pt, height: 9pt, stroke: (bottom: hairline))
  if part != none { ([#caption(label) #if part == "" { gap } else { text(size: 0.9em, part) }],) }
} + ()

#let big-number(line, size, letters, height) = number-box(
  text(size: fitting(line.text, size, letters), marked(line, line.text)), height,
)

#let tiles-block(panel) = {
  heading-rule(panel.label)
  grid(
    columns: (1fr,) * panel.lines.len(), column-gutter: 5pt, row-gutter: 3.5pt, align: center,
    ..panel.lines.map(line => text(size: fitting(line.label, 9.5pt, 13), line.label)),
    ..panel.lines.map(line => big-number(line, 16pt, 6, 29pt)),
    ..panel.lines.map(line => labelled-parts(line, panel.part_labels).join(linebreak())),
  )
}

#let matrix-block(panel) = {
  let cells(line) = (
    (text(size: 11.5pt, line.label), ..labelled-parts(line, panel.part_labels)).join(linebreak()),
    big-number(line, 14pt, 4, 24pt),
  )
  let count = panel.columns.len()
  heading-rule(panel.label)
  grid(
    columns: (auto,) + (1fr, 44pt) * count,
    gutter: 5pt,
    align: (x, _) => horizon + if x == 0 { left } else if calc.odd(x) { right } else { center },
    none,
    ..panel.columns.map(name => (none, caption(name))).flatten(),
    ..panel.lines.chunks(count).enumerate().map(((index, lines)) => (
      caption(panel.rows.at(index, default: "")), lines.map(cells),
    )).flatten(),
  )
}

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

#let on-a-line(body, ..settings) = grid.cell(stroke: (bottom: hairline), inset: padding, ..settings, body)

#let part-widths(panel, room) = {
  let letters = panel.lines.map(line => line.parts).flatten().map(part => if part == none { 0 } else { part.len() })
  let wanted = calc.max(28pt, 5.4pt * calc.max(0, ..letters))
  panel.part_labels.map(_ => calc.min(wanted, room / panel.part_labels.len()))
}

#let values-block(panel) = {
  let row(line) = if line.boxed {
    let number = big-number(line, 10pt, 6, row-height - 2.5pt)
    (grid.cell(inset: padding, line.label), grid.cell(inset: (top: 2.5pt), number))
  } else {
    (on-a-line(colspan: 2, align: left)[#line.label #h(1fr) #marked(line, line.text)],)
  } + line.parts.map(part => if part != none { on-a-line(text(size: fitting(part, 1em, if line.parts.len() > 1 { 6 } else { 13 }), part)) })
  let widths = (38pt,) + part-widths(panel, 66pt)
  tabulated(panel.label, ("",) + panel.part_labels, widths, panel.lines.map(row).flatten())
  if panel.plot != none { plot(panel.plot) }
}

#let table-block(panel) = tabulated(
  panel.label, panel.part_labels, part-widths(panel, 110pt),
  panel.lines.map(line => (line.label, line.parts)).flatten(),
  stroke: (bottom: hairline), inset: padding,
)

// A list, with some empty lines after it.
#let list-block(label, columns, rows, spare) = tabulated(
  label, columns, columns.map(_ => calc.min(52pt, 160pt / columns.len())), rows.flatten(),
  rows: (auto,) * (1 + rows.len()) + (row-height,) * spare,
  stroke: (bottom: hairline), inset: padding,
)
