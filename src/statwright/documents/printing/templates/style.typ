// What sheets and cards share. Every string from the data is shown as it is, never evaluated.

#let accent = rgb("#7a2119")
#let faint = luma(95)
#let hairline = 0.4pt + luma(165)
#let outline = 0.6pt + luma(110)

#let lettering(body) = {
  set text(font: "Libertinus Serif", ligatures: false, number-type: "lining")
  body
}

#let document-style(size: 10pt, body) = {
  set document(title: sys.inputs.title)
  set page(paper: sys.inputs.paper)
  set text(size: size)
  set par(leading: 0.45em, spacing: 0.6em)
  // A run of letters that is longer than any word may break, rather than leave its box.
  show regex("[!-~\p{Latin}\p{Greek}\p{Cyrillic}]{32,}"): run => {
    run.text.clusters().chunks(6).map(piece => box(piece.join())).join()
  }
  lettering(body)
}

// The size at which a text takes the room of so many letters, where it must not wrap.
#let fitting(words, size, letters) = size * calc.min(1, letters / calc.max(1, words.clusters().len()))

#let caption(body) = text(size: 0.78em, fill: faint, body)
