// Cards to cut out, two abreast. A card is as tall as its creature needs.

#import "style.typ": *
#show: document-style.with(size: 8.5pt)
#set page(margin: 30pt)

#let cards = json(bytes(sys.inputs.pages))

#let pool((label, points)) = block(
  width: 100%, stroke: outline, radius: 2.5pt, inset: (x: 3pt, top: 3pt, bottom: 11pt),
  [#text(fill: accent, strong(label)) #strong(points)],
)

#let run((label, pieces)) = par(hanging-indent: 8pt, {
  text(fill: accent, strong(label))
  h(4pt)
  pieces.map(((name, value, details)) => {
    name
    if value != "" [~#strong(value)]
    if details != "" [ (#details)]
  }).join([~· ])
})

#let tile((name, value, details)) = stack(
  spacing: 3pt,
  caption(name),
  text(size: fitting(value, 10.5pt, 5), strong(value)),
  ..details.split(", ").map(part => text(size: calc.max(5pt, fitting(part, 6.5pt, 9)), part)),
)

#let card(creature) = {
  block(width: 100%, stroke: (bottom: 1pt + accent), inset: (bottom: 4pt), {
    text(size: 13pt, strong(creature.name))
    h(1fr)
    caption(emph((creature.subtitle, creature.game).filter(part => part != "").join(" · ")))
  })
  for pools in creature.pools.chunks(3) {
    grid(columns: (1fr,) * pools.len(), gutter: 4pt, ..pools.map(pool))
  }
  if creature.tiles.len() > 0 {
    block(fill: accent.lighten(93%), radius: 2.5pt, inset: 4pt, grid(
      columns: (1fr,) * creature.tiles.len(), column-gutter: 3pt, align: center, ..creature.tiles.map(tile),
    ))
  }
  creature.runs.map(run).join()
  if creature.notes != "" { par(emph(creature.notes)) }
}

#layout(size => for pair in cards.map(card).chunks(2) {
  let tallest = calc.max(..pair.map(each => measure(each, width: size.width / 2 - 18pt).height))
  block(spacing: 0pt, breakable: tallest + 18pt > size.height, grid(
    columns: (1fr, 1fr),
    inset: 9pt,
    ..pair.map(grid.cell.with(stroke: (paint: luma(150), thickness: 0.5pt, dash: "dashed"))),
  ))
})

#v(4pt)
#caption(cards.map(creature => creature.small_print).flatten().dedup().join(" "))
