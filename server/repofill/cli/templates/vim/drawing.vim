# Drawing: text that is shown in a buffer but is not part of it.

const PROPERTY_TYPES = ['RepofillGhost', 'RepofillLabel', 'RepofillOld', 'RepofillNew']

for name in PROPERTY_TYPES
  prop_type_add(name, {highlight: name})
endfor

# Vim would show a tab as one space, and nothing for an empty line.
def Visible(text: string): string
  return text == '' ? ' ' : substitute(text, "\t", repeat(' ', &tabstop), 'g')
enddef

def DrawInline(type: string, number: number, column: number, text: string)
  if text != ''
    prop_add(number, column, {type: type, text: Visible(text)})
  endif
enddef

def DrawBelow(type: string, number: number, lines: list<string>)
  for text in lines
    prop_add(number, 0, {type: type, text: Visible(text), text_align: 'below'})
  endfor
enddef

def Erase(buffer: number, types: list<string>)
  if bufloaded(buffer)
    prop_remove({bufnr: buffer, types: types, all: true})
  endif
enddef
