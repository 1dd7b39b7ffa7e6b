// A rulebook. Every string from the data is shown as it is, never evaluated.

#import "style.typ": *
#show: document-style.with(size: 10.5pt)

#let book = json(bytes(sys.inputs.pages))

#set page(margin: (x: 62pt, y: 58pt), footer: context caption[#book.name #h(1fr) #counter(page).display()])
#set par(leading: 0.52em, spacing: 0.8em)
#set list(spacing: 0.62em, indent: 0.4em)
#set enum(spacing: 0.62em, indent: 0.2em, numbering: "1.a.i.")
#show heading.where(level: 1): it => block(
  width: 100%, above: 1.5em, below: 0.7em, inset: (bottom: 0.3em), stroke: (bottom: 1pt + accent), sticky: true,
  text(size: 17pt, fill: accent, it.body),
)
#show heading.where(level: 2): set text(size: 12.5pt, fill: accent)
#show heading.where(level: 2): set block(above: 1.2em, below: 0.6em)

#let words(runs) = for (piece, emphasized, bold) in runs {
  text(style: if emphasized { "italic" } else { "normal" }, weight: if bold { "bold" } else { "regular" }, piece)
}

#let item(data) = {
  block(sticky: data.children.len() > 0, below: 0.62em, words(data.text))
  if data.children.len() > 0 { (if data.ordered { enum } else { list })(tight: false, ..data.children.map(item)) }
}

#let grid-of(data) = block(breakable: data.rows.len() > 12, above: 1em, below: 1em, {
  let wide = data.headings.len() > 12
  if data.caption != "" { block(sticky: true, below: 0.4em, text(size: 0.9em, style: "italic", data.caption)) }
  set text(size: if wide { 8pt } else { 9.5pt })
  table(
    columns: data.headings.len(),
    align: (column, _) => if column > 0 and data.caption != "" { right } else { left },
    inset: (x: if wide { 3pt } else { 6pt }, y: 3.5pt),
    stroke: (_, row) => (bottom: if row == 0 { 0.6pt + accent } else { hairline }),
    table.header(..data.headings.map(strong)),
    ..data.rows.flatten(),
  )
})

#text(size: 28pt, weight: "bold", fill: accent, book.name)

#text(size: 12pt, book.about)

#caption(book.credit)

// The name `outline` is taken by a stroke.
#block(above: 1.5em, std.outline(title: none, depth: 1))

#for chapter in book.chapters {
  heading(level: 1, chapter.title)
  for section in chapter.sections {
    if section.title != "" { heading(level: 2, section.title) }
    for (index, each) in section.blocks.enumerate() {
      if each.type == "Table" { grid-of(each) } else {
        // A short opening line stays with what follows it.
        let opens = index == 0 and section.blocks.len() > 1 and each.children.len() == 0
        block(above: 0.9em, sticky: opens, item(each))
      }
    }
  }
}
