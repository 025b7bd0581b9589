// A tunebook. `tunebook_pdf.py` says what each tune of the book holds.
#let book = json(bytes(sys.inputs.book))
#let grey = luma(85)

#set document(title: if book.len() == 1 { book.first().title } else { "Tunebook" }, date: none)
#set page(paper: "a4", margin: (x: 16mm, top: 16mm, bottom: 20mm), footer: context {
  if counter(page).final().first() > 1 { align(center, counter(page).display()) }
})
#set text(size: 11pt)
#show heading: title => align(center, text(size: 17pt, weight: "regular", title.body))

#let stacked(lines) = lines.join(linebreak())

// One note in numbered notation, with its directions over it and its words under it.
#let finger-cell(cell, verses, has-top) = {
  let signs = cell.signs.map(sign => text(size: 16pt, weight: "bold", sign + "·" * cell.dots))
  let tuplet = if cell.tuplet > 0 { str(cell.tuplet) }
  let rows = (
    ..if has-top {
      (grid.cell(
        text(size: 8pt, box(height: 9pt, (cell.above, tuplet).join(" "))),
        stroke: if cell.bracket != "" { (bottom: 0.4pt) },
      ),)
    },
    grid.cell(signs.join(h(11pt)), inset: (x: 4pt, y: 3pt)),
    ..range(3).map(line => grid.cell(box(height: 1.8pt), stroke: if line < cell.lines { (top: 0.7pt) })),
    ..range(verses).map(verse => grid.cell(
      box(height: 13pt, cell.words.at(verse, default: "")),
      inset: (x: 2pt),
    )),
  )
  grid(columns: 1, align: left, ..rows)
}

#let finger-phrase(phrase) = {
  let cells = phrase.bars.map(bar => bar.groups).flatten()
  let verses = calc.max(0, ..cells.map(cell => cell.words.len()))
  let has-top = cells.any(cell => cell.above != "" or cell.bracket != "")
  let group(cells) = box(stack(dir: ltr, ..cells.map(cell => finger-cell(cell, verses, has-top))))
  let bars = phrase.bars.map(bar => box(
    (..if bar.new_metre != "" { (bar.new_metre,) }, ..bar.groups.map(group)).join(h(3pt) + sym.zws),
    inset: (x: 4pt),
    stroke: if bar.has_bar_line { (right: 0.5pt + grey) },
  ))
  block(breakable: false, spacing: 9pt, grid(
    columns: (11mm, 1fr),
    pad(top: 5pt, text(fill: grey, phrase.label)), bars.join(sym.zws),
  ))
}

#let finger-sheet(sheet) = {
  align(center, sheet.heading)
  for stanza in sheet.stanzas {
    let is-repeated = stanza.opens_repeat or stanza.closes_repeat or stanza.is_ending
    block(inset: (left: 6pt), stroke: (left: if is-repeated { 1.5pt } else { 0pt }), spacing: 14pt, {
      if stanza.before != "" { block(sticky: true, emph(stanza.before)) }
      stanza.phrases.map(finger-phrase).join()
      if stanza.after != "" { block(emph(stanza.after)) }
    })
  }
  let signs = sheet.key.map(((cell, meaning)) => box(
    box(finger-cell(cell, 0, cell.bracket != ""), baseline: 8pt) + h(2pt) + meaning,
  ))
  block(breakable: false, below: 18pt, text(size: 9pt, signs.join(h(12pt, weak: true)) + parbreak() + sheet.tuning))
}

#let tune-pages(tune) = {
  block(sticky: true, width: 100%, below: 6pt, {
    heading(tune.title)
    if tune.subtitles != () { align(center, text(size: 12pt, stacked(tune.subtitles))) }
    if tune.rights != () { align(center, text(size: 8pt, stacked(tune.rights))) }
    if tune.left + tune.right != () {
      grid(columns: (1fr, 1fr), gutter: 8mm, stacked(tune.left), align(right, stacked(tune.right)))
    }
  })
  if tune.fingers != none { finger-sheet(tune.fingers) }
  for line in tune.lines {
    block(spacing: 3pt, image(bytes(line), format: "svg", width: 100%, alt: tune.title))
  }
  if tune.verses != () { align(center, block(above: 14pt, align(left, stacked(tune.verses)))) }
  if tune.notes != () { block(above: 8pt, text(size: 7.5pt, fill: grey, stacked(tune.notes))) }
}

#if book.len() > 3 {
  outline(title: "Contents")
  pagebreak()
}

// A tune that fits on one page is never split over two, and a longer one starts a page.
#for tune in book {
  context {
    let body = tune-pages(tune)
    let fits = measure(body, width: 178mm).height < 261mm
    if not fits { pagebreak(weak: true) }
    block(breakable: not fits, width: 100%, below: 9mm, body)
  }
}
