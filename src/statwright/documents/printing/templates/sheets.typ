// One sheet for each character, from a new page. Room that is left over becomes lines to write on.

#import "parts.typ": *
#show: document-style

#let gap = 13pt
#let margin = (x: 36pt, top: 36pt, bottom: 36pt)
#set page(margin: margin)

#let masthead(sheet) = block(width: 100%, stroke: (bottom: 1.6pt + accent), inset: (bottom: 7pt), grid(
  columns: (2fr, 1fr), column-gutter: gap, align: (left + bottom, right + bottom),
  if sheet.name == "" { box(height: 24pt, align(bottom, caption("Name"))) } else {
    text(size: if sheet.name.clusters().len() > 28 { 15pt } else { 25pt }, heading(sheet.name))
  },
  {
    if sheet.subtitle != "" { text(size: 12pt, emph(sheet.subtitle)); linebreak() }
    text(fill: accent, weight: "bold", sheet.game)
  },
))

// Keeps the panels in order, and makes the tallest column as short as it can be.
#let balanced(panels, width) = {
  let count = calc.min(3, calc.max(2, panels.len()))
  let column-width = (width - (count - 1) * gap) / count
  let heights = panels.map(panel => measure(panel, width: column-width).height + gap)
  let fill(limit) = {
    let (columns, used) = (((),), 0pt)
    for (panel, height) in panels.zip(heights) {
      if used + height > limit and used > 0pt { columns.push(()); used = 0pt }
      columns.last().push(panel)
      used += height
    }
    columns
  }
  let limit = calc.max(..heights, heights.sum() / count)
  while fill(limit).len() > count { limit *= 1.02 }
  grid(
    columns: (1fr,) * count, column-gutter: gap,
    ..fill(limit).map(column => column.map(panel => block(below: gap - 3pt, panel)).join()),
  )
}

#let upper-part(sheet, width) = {
  set block(below: gap - 3pt)
  masthead(sheet)
  if sheet.pools.len() > 0 {
    grid(columns: (1fr,) * 3, gutter: gap, ..sheet.pools.map(pool-box))
  }
  for condition in sheet.conditions {
    block(width: 100%, fill: accent.lighten(90%), radius: 3pt, inset: 5pt)[
      #text(fill: accent, strong(condition.name)) #h(4pt) #condition.remarks
    ]
  }
  for panel in sheet.blocks.filter(panel => panel.style == "matrix") { block(matrix-block(panel)) }
  let panels = sheet.blocks.filter(panel => panel.style != "matrix").map(panel => {
    if panel.style == "table" { table-block(panel) } else { values-block(panel) }
  })
  if panels.len() > 0 { balanced(panels, width) }
}

#let lists(sheet, spare) = for pair in sheet.lists.chunks(2) {
  let rows = calc.max(..pair.map(listing => listing.items.len())) + spare
  block(below: gap - 3pt, grid(
    columns: (1fr,) * pair.len(), column-gutter: gap,
    ..pair.map(listing => list-block(listing, rows)),
  ))
}

#let notes(sheet, spare) = block(below: 7pt, {
  heading-rule("Notes")
  set block(spacing: 0pt)
  if sheet.notes != "" { ruled(sheet.notes) }
  for _ in range(spare) { ruled(none) }
})

#let small-print(sheet) = {
  let lines = sheet.pools + sheet.blocks.map(panel => panel.lines).flatten()
  let legend = if lines.any(line => line.changed != 0) {
    ("↑ ↓ Raised or lowered by an effect or a wound.",)
  } else { () }
  for notice in sheet.notices { block(below: 4pt, text(size: 0.85em, [*Notice:* #notice])) }
  block(text(size: 0.72em, fill: faint, (legend + sheet.small_print).join(" ")))
}

#let draw(sheet) = context {
  let width = page.width - 2 * margin.x
  let upper = upper-part(sheet, width)
  let least = upper + lists(sheet, 1) + notes(sheet, 1) + small-print(sheet)
  let room = page.height - margin.top - margin.bottom - measure(least, width: width).height
  let spare = calc.max(0, calc.floor(room / row-height))
  let bands = calc.ceil(sheet.lists.len() / 2)
  let each = calc.min(9, calc.floor(spare / (bands + 0.6)))
  upper + lists(sheet, 1 + each) + notes(sheet, 1 + spare - each * bands) + small-print(sheet)
}

#show heading: title => strong(title.body)
#show heading: set text(size: 1em)

#for sheet in json(bytes(sys.inputs.pages)) {
  counter(page).update(1)
  page(
    header: context if counter(page).get().first() > 1 { caption[#sheet.name, continued] },
    draw(sheet),
  )
}
