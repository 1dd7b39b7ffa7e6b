// Cards to cut out, two abreast. A card is as tall as its creature needs.

#import "style.typ": *
#show: document-style.with(size: 8.5pt)
#set page(margin: 30pt)

#let cards = json(bytes(sys.inputs.pages))

#let pool((label, points)) = grid(
  columns: (auto, 1fr), column-gutter: 4pt, align: horizon,
  [#text(fill: accent, strong(label)) #strong(points)],
  box(width: 100%, height: 15pt, stroke: outline, radius: 2.5pt),
)

#let run((label, pieces)) = par(hanging-indent: 8pt, {
  text(fill: accent, strong(label))
  h(4pt)
  pieces.map(((name, said)) => if said == "" { name } else [#name~#strong(said)]).join(", ")
})

#let card(creature) = {
  block(width: 100%, stroke: (bottom: 1pt + accent), inset: (bottom: 4pt), {
    text(size: 13pt, strong(creature.name))
    h(1fr)
    caption(emph((creature.subtitle, creature.game).filter(part => part != "").join(" · ")))
  })
  for pools in creature.pools.chunks(2) {
    grid(columns: (1fr,) * pools.len(), gutter: 6pt, ..pools.map(pool))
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
