# Next edits: showing the next place that needs a change, going there, and changing it.

const REST_MILLISECONDS = 150
const SEARCH_MILLISECONDS = 1000
# After Tab has made or reached an edit, another Tab is ignored for this long unless there is a
# new offer. So one press too many does not land in the code.
const GUARD_MILLISECONDS = 1500

# The server's edit, and the `Moment()` for which it was requested.
var next_edit: dict<any>
var requested_at: list<any>
var next_edit_timer = 0
# The `Moment()` at which Tab left the cursor.
var landing: list<any>
var guard_timer = 0

def Moment(): list<any>
  return [bufnr(), b:changedtick, mode(), line('.'), col('.')]
enddef

def IsInThisBuffer(): bool
  return next_edit.textDocument.uri == documents->get(bufnr(), {})->get('uri', '')
enddef

def IsAtCursor(): bool
  const range = next_edit.range
  return IsInThisBuffer() && foldclosed('.') < 0
    && min([range.start.line + 1, line('$')]) <= line('.') && line('.') <= range.end.line + 1
enddef

def NextEditHasTab(): bool
  const is_indenting = mode() == 'i' && Place().head !~ '\S' && landing != Moment()
  return !empty(next_edit) && requested_at == Moment() && mode() =~ '^[ni]$'
    && !is_indenting && !IsMenuOpen()
enddef

def IgnoresTab(): bool
  return landing == Moment() && !empty(timer_info(guard_timer))
enddef

def Label(): string
  const left = next_edit.remaining == null ? ''
    : $" ({next_edit.remaining}{next_edit.searching ? '+' : ''} left)"
  const number = next_edit.range.start.line + 1
  const target = IsInThisBuffer() ? $'line {number}'
    : $"{fnamemodify(ToPath(next_edit.textDocument.uri), ':t')}:{number}"
  if next_edit.reason != null
    return $'Tab goes to {target} to edit by hand{left}'
  endif
  return (IsAtCursor() ? 'Tab accepts' : $'Tab goes to {target}') .. left
enddef

def DrawPart(part: dict<any>)
  const [start, end] = [part.range.start, part.range.end]
  const [first, last] = [min([start.line + 1, line('$')]), min([end.line + 1, line('$')])]
  const column = end.line < line('$') ? len(SplitAt(end)[0]) + 1 : col([last, '$'])
  if start != end
    prop_add(first, len(SplitAt(start)[0]) + 1,
      {type: 'RepofillOld', end_lnum: last, end_col: column})
  endif
  const lines = SplitLines(part.newText)
  if end.line >= line('$') || (end.character == 0 && end.line > 0 && part.newText =~ "\n$")
    # Whole lines are shown where they will stand.
    DrawBelow('RepofillNew', end.line, slice(lines, 0, -1))
  else
    DrawInline('RepofillNew', last, column, lines[0])
    DrawBelow('RepofillNew', last, lines[1 :])
  endif
enddef

def DrawNextEdit()
  if IsInThisBuffer() && next_edit.reason == null
    for part in next_edit.parts
      DrawPart(part)
    endfor
  endif
  prop_add(line('.'), 0, {type: 'RepofillLabel', text: '  ' .. Label(), text_wrap: 'wrap'})
enddef

def ClearNextEdit()
  if !empty(next_edit)
    Erase(requested_at[0], ['RepofillLabel', 'RepofillOld', 'RepofillNew'])
  endif
  next_edit = {}
enddef

def RequestNextEdit(extra: dict<any> = {})
  ClearNextEdit()
  if !Sync()
    return
  endif
  const moment = Moment()
  requested_at = moment
  def OnResult(result: dict<any>)
    if requested_at isnot moment || moment != Moment() || RestOfSuggestion() != ''
      return
    elseif empty(result.edits)
      if result->get('searching', false)
        next_edit_timer = timer_start(SEARCH_MILLISECONDS, (_) => RequestNextEdit())
      endif
      return
    endif
    next_edit = result.edits[0]
    # A repeated change is a guess, which does not follow the cursor to other lines.
    const is_left = next_edit.remaining == null && line('.') != line("'.") && landing != moment
    const is_usable = !IsInThisBuffer() || CanApply(next_edit.textDocument, next_edit.text)
    if NextEditHasTab() && !is_left && is_usable
      DrawNextEdit()
    else
      next_edit = {}
    endif
  enddef
  Request('repofill/nextEdit', extendnew(CursorParams(), extra), OnResult)
enddef

def RefreshNextEdit()
  if requested_at != Moment()
    ClearNextEdit()
    timer_stop(next_edit_timer)
    next_edit_timer = timer_start(REST_MILLISECONDS, (_) => RequestNextEdit())
  endif
enddef

def GoTo(edit: dict<any>)
  setpos("''", getcurpos())
  if edit.textDocument.uri != documents[bufnr()].uri
    const buffer = bufadd(ToPath(edit.textDocument.uri))
    setbufvar(buffer, '&buflisted', true)
    if !win_gotoid(bufwinid(buffer))
      execute 'hide buffer' buffer
    endif
  endif
  const start = edit.range.start
  execute $'keepjumps normal! {start.line + 1}Gzv'
  cursor(0, len(SplitAt(start)[0]) + 1)
enddef

def AcceptNextEdit()
  const [edit, is_at_cursor] = [next_edit, IsAtCursor()]
  ClearNextEdit()
  if edit.reason != null
    GoTo(edit)
    Tell($'By hand: {edit.reason}')
    RunCommand(edit.command.command, edit.command.arguments)
  elseif !is_at_cursor
    GoTo(edit)
  elseif CanApply(edit.textDocument, edit.text)
    # Setting this option starts a new undo step.
    &g:undolevels = &g:undolevels
    cursor(Replace(edit.range, edit.text))
    Sync()
    RunCommand(edit.command.command, edit.command.arguments)
  endif
  landing = Moment()
  timer_stop(guard_timer)
  guard_timer = timer_start(GUARD_MILLISECONDS, (_) => 0)
  # Ghost text here would take the next Tab.
  DismissGhost()
  RequestNextEdit()
enddef

# Tells the server that the user has skipped or dismissed the edit, and asks for another.
def DeclineNextEdit(command: string)
  if !empty(next_edit)
    RunCommand(command, next_edit.command.arguments)
    RequestNextEdit()
  endif
enddef
