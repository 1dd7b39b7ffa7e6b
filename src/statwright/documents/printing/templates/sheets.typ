// One sheet for each character, from a new page. Room that is left over becomes lines to write on.

#import "parts.typ": *
#show: document-style

#let gap = 13pt
#let margin = 36pt
// A full sheet is printed smaller, down to this, before it is allowed a second page.
#let least-zoom = 0.78
#set page(margin: margin)

#let masthead(sheet) = grid(
  columns: (3fr, 2fr), align: (left + bottom, right + bottom),
  stroke: (bottom: 1.6pt + accent), inset: (bottom: 7pt),
  if sheet.name == "" { pad(top: 18pt, caption("Name")) } else {
    text(size: calc.max(11pt, fitting(sheet.name, 25pt, 24)), strong(sheet.name))
  },
  {
    if sheet.subtitle != "" { text(size: 12pt, emph(sheet.subtitle)); linebreak() }
    text(fill: accent, weight: "bold", sheet.game)
  },
)

// Cuts the parts, in order, into at most `count` columns with the tallest as short as it can be.
#let balanced(parts, rows-of, count) = {
  let fill(limit) = {
    let (columns, used) = (((),), 0)
    for part in parts {
      if used + rows-of(part) > limit and used > 0 { columns.push(()); used = 0 }
      columns.last().push(part)
      used += rows-of(part)
    }
    columns
  }
  let limit = calc.max(..parts.map(rows-of), parts.map(rows-of).sum() / count)
  while fill(limit).len() > count { limit *= 1.02 }
  fill(limit)
}

#let abreast(columns, count) = grid(
  columns: (1fr,) * count, column-gutter: gap,
  ..columns.map(column => stack(spacing: gap - 3pt, ..column)),
)

#let upper-part(sheet) = {
  let styled(..styles) = sheet.blocks.filter(panel => panel.style in styles.pos())
  masthead(sheet)
  if styled("tiles").len() > 0 {
    grid(
      columns: styled("tiles").map(panel => panel.lines.len() * 1fr), column-gutter: gap,
      ..styled("tiles").map(tiles-block),
    )
  }
  styled("matrix").map(matrix-block).join()
  for pools in sheet.pools.chunks(3) {
    grid(columns: (1fr,) * pools.len(), column-gutter: gap, ..pools.map(pool-box))
  }
  for condition in sheet.conditions {
    block(width: 100%, fill: accent.lighten(90%), radius: 3pt, inset: 5pt)[
      #text(fill: accent, strong(condition.name)) #h(4pt) #condition.remarks
    ]
  }
  let panels = styled("values", "table")
  if panels.len() > 0 {
    let count = calc.clamp(panels.len(), 2, 3)
    let rows-of(panel) = 1.5 + panel.lines.len() + 4 * int(panel.plot != none)
    let draw(panel) = if panel.style == "table" { table-block(panel) } else { block(values-block(panel)) }
    abreast(balanced(panels, rows-of, count).map(column => column.map(draw)), count)
  }
}

// The lists in two columns that end level. The taller gets `spare` more empty lines to share out.
// With `tight`, there are no empty lists, and no line to write on but those that level the columns.
#let lists(sheet, spare, tight) = {
  let (shown, blank) = (sheet.lists.filter(listing => not tight or listing.items.len() > 0), int(not tight))
  if shown.len() == 0 { return }
  let rows-of(listing) = 1.35 + blank + listing.items.len()
  let columns = balanced(shown, rows-of, 2)
  let rows = calc.max(..columns.map(column => column.map(rows-of).sum())) + spare
  abreast(columns.map(column => {
    let empty = calc.floor(rows - column.map(rows-of).sum() + 0.01)
    column.enumerate().map(((index, listing)) => list-block(
      listing.label,
      listing.columns,
      listing.items.map(item => ([#strong(item.name) #text(size: 0.9em, item.remarks)], item.cells)),
      blank + calc.quo(empty + column.len() - 1 - index, column.len()),
    ))
  }), columns.len())
}

#let lower-part(sheet, spare, tight: false) = {
  let for-lists = calc.min(20, calc.floor(spare * 0.8))
  lists(sheet, for-lists, tight)
  list-block("Notes", (), (sheet.notes,).filter(notes => notes != ""), 1 + spare - for-lists)
  for notice in sheet.notices { block(below: 4pt, text(size: 0.85em, [*Notice:* #notice])) }
  let lines = sheet.pools + sheet.blocks.map(panel => panel.lines).flatten()
  let legend = if lines.any(line => line.changed != 0) { "↑ ↓ Raised or lowered by an effect or a wound. " }
  block(text(size: 0.72em, fill: faint, legend + sheet.small_print.join(" ") + ""))
}

#let draw(sheet) = context {
  let (width, height) = (page.width - 2 * margin, page.height - 2 * margin)
  let upper = upper-part(sheet)
  let needed = measure(upper + lower-part(sheet, 0), width: width).height + 4pt
  let zoom = height / needed
  let shrunk(body, zoom) = scale(zoom * 100%, reflow: true, block(width: width / zoom, body))
  if zoom >= 1 {
    upper + lower-part(sheet, calc.floor((height - needed) / row-height))
  } else if zoom >= least-zoom {
    shrunk(upper + lower-part(sheet, 0), zoom)
  } else {
    let tight = upper + lower-part(sheet, 0, tight: true)
    let zoom = calc.min(1, height / (measure(tight, width: width / least-zoom).height + 4pt))
    // A page that is less wide may wrap more lines.
    zoom = calc.min(zoom, height / (measure(tight, width: width / zoom).height + 4pt))
    // A blank sheet is nothing but lines to write on.
    if zoom >= least-zoom and sheet.name != "" { shrunk(tight, zoom) } else { upper + lower-part(sheet, 4) }
  }
}

#set block(spacing: gap - 3pt)
#json(bytes(sys.inputs.pages)).map(sheet => page(
  footer: align(right, caption(text(size: fitting(sheet.name, 1em, 60), sheet.name))), draw(sheet),
)).join()
