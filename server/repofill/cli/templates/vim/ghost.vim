# Ghost text: requesting, drawing and accepting a suggestion.

const [INVOKED, AUTOMATIC] = [1, 2]
# Characters ignored after the cursor, since auto-pair plugins insert and skip over them.
const CLOSERS = '[])}"''`[:blank:]]'

# The Place() of the request, with the `text` to insert, the rest of the line that is `kept` after
# it, and the `command` that reports its acceptance.
var suggestion: dict<any>
var asked_at: dict<any>
var pending_request = 0
var ghost_buffer = 0

# What is left of the suggestion if the user has only typed its start, and otherwise ''.
def RestOfSuggestion(): string
  if empty(suggestion) || mode() != 'i'
    return ''
  endif
  const [now, finished] = [Place(), suggestion.head .. suggestion.text]
  const has_typed_along = now.buffer == suggestion.buffer && now.number == suggestion.number
    && stridx(now.head, suggestion.head) == 0 && stridx(finished, now.head) == 0
    && substitute(now.tail, CLOSERS, '', 'g') == substitute(suggestion.tail, CLOSERS, '', 'g')
  const rest = strpart(finished, len(now.head))
  return has_typed_along && rest .. suggestion.kept != now.tail ? rest : ''
enddef

def DrawGhost()
  Erase(ghost_buffer, ['RepofillGhost'])
  const rest = RestOfSuggestion()
  ghost_buffer = rest == '' ? 0 : bufnr()
  if rest == ''
    return
  endif
  ClearNextEdit()
  const [first; others] = SplitLines(rest .. suggestion.kept)
  # The text after the cursor can't be hidden, so the suggestion is drawn around it.
  const tail = Place().tail
  const tail_at = tail == '' ? len(first) : strridx(first, tail)
  if tail_at < 0
    DrawInline('RepofillGhost', line('.'), col('.'), SplitLines(rest)[0])
  else
    DrawInline('RepofillGhost', line('.'), col('.'), strpart(first, 0, tail_at))
    DrawInline('RepofillGhost', line('.'), col('$'), strpart(first, tail_at + len(tail)))
  endif
  DrawBelow('RepofillGhost', line('.'), others)
enddef

def ClearGhost()
  if pending_request > 0
    Notify('$/cancelRequest', {id: pending_request})
  endif
  pending_request = 0
  suggestion = {}
  asked_at = {}
  DrawGhost()
enddef

def RequestSuggestion(trigger: number)
  ClearGhost()
  if !Sync()
    return
  endif
  const place = Place()
  asked_at = place
  def OnResult(result: dict<any>)
    if asked_at is place
      pending_request = 0
      const [item, line] = [result.items->get(0, {}), place.head .. place.tail]
      if !empty(item) && CanInsert(item.insertText) && !HasStrayLineEnds([line])
        const kept = strcharpart(line, item.range.end.character)
        suggestion = extendnew(place, {text: item.insertText, kept: kept, command: item.command})
      endif
      DrawGhost()
    endif
  enddef
  const params = extendnew(CursorParams(), {context: {triggerKind: trigger}})
  pending_request = Request('textDocument/inlineCompletion', params, OnResult)
enddef

def RefreshGhost()
  if mode() != 'i'
    ClearGhost()
  # One key fires several events, so a place is asked about once.
  elseif RestOfSuggestion() == '' && asked_at != Place()
    RequestSuggestion(AUTOMATIC)
  else
    DrawGhost()
  endif
enddef

def DismissGhost()
  ClearGhost()
  asked_at = Place()
enddef

def AcceptGhost()
  const [accepted, rest, now] = [suggestion, RestOfSuggestion(), Place()]
  ClearGhost()
  const start = {line: now.number - 1, character: strchars(now.head)}
  const end = {line: now.number - 1, character: strchars(now.head .. now.tail)}
  const [number, column] = Replace({start: start, end: end}, rest .. accepted.kept)
  cursor(number, column - len(accepted.kept))
  Sync()
  RunCommand(accepted.command.command, accepted.command.arguments)
enddef
