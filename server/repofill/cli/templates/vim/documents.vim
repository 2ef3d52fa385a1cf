# Documents: keeping the server's copy of each buffer equal to it, and applying the server's edits.

const ROOT_MARKERS = ['.git', '.hg', '.jj', '.repofill.toml']
# The server's own limit. A buffer is compared whole at each key, so a larger file would slow Vim.
const MAX_FILE_BYTES = 2000000

# For each buffer that the server has: its `uri`, `language`, `version` and `lines`.
var documents: dict<dict<any>>
var folders: list<string>

def ForgetDocuments()
  documents = {}
  folders = []
enddef

def IsTooLarge(buffer: number): bool
  return getfsize(PathOf(buffer)) > MAX_FILE_BYTES
enddef

def IsServed(buffer: number): bool
  return bufloaded(buffer) && getbufvar(buffer, '&buftype') == ''
    && getbufvar(buffer, '&filetype') != '' && !IsTooLarge(buffer)
    # Encrypted files stay in Vim, as do those of netrw, archives and the like.
    && getbufvar(buffer, '&key') == '' && bufname(buffer) !~ '^\a\a\+:'
enddef

def PathOf(buffer: number): string
  return bufname(buffer) == '' ? '' : getbufinfo(buffer)[0].name
enddef

def ToUri(path: string): string
  const slashed = has('win32') ? '/' .. tr(path, '\', '/') : path
  const escaped = range(len(slashed))->mapnew((_, index) => {
    const byte = strpart(slashed, index, 1)
    return byte =~ '[-/:._~0-9A-Za-z]' ? byte : printf('%%%02X', char2nr(byte))
  })
  return 'file://' .. join(escaped, '')
enddef

def ToPath(uri: string): string
  const escaped = substitute(uri, has('win32') ? '^file:///\=' : '^file://', '', '')
  return substitute(escaped, '%\(\x\x\)', (found) => printf('%c', str2nr(found[1], 16)), 'g')
enddef

def IsInside(path: string, folder: string): bool
  return stridx(fnamemodify(path, ':p'), fnamemodify(folder, ':p')) == 0
enddef

# A file's repository, else the current folder if the file is in it, else ''. A repository of
# dotfiles in the home folder is no project.
def RootOf(path: string): string
  var folder = fnamemodify(path, ':h')
  while !IsInside(expand('~'), folder) && folder != fnamemodify(folder, ':h')
    for marker in ROOT_MARKERS
      if getftype($'{folder}/{marker}') != ''
        return folder
      endif
    endfor
    folder = fnamemodify(folder, ':h')
  endwhile
  return IsInside(path, getcwd()) ? getcwd() : ''
enddef

# Whether a line holds a CR or a NUL. The server would take either for a line end, so it gets a
# space, and its edits are then not made. This runs at every key, and a pattern would be slower.
def HasStrayLineEnds(lines: list<string>): bool
  const text = join(lines, '')
  return stridx(text, "\r") >= 0 || stridx(text, "\n") >= 0
enddef

def LinesOf(buffer: number): list<string>
  var lines = getbufline(buffer, 1, '$')
  return HasStrayLineEnds(lines) ? lines->map((_, line) => tr(line, "\r\n", '  ')) : lines
enddef

def Open(buffer: number)
  const path = PathOf(buffer)
  const root = path == '' ? '' : RootOf(path)
  if root != '' && index(folders, root) < 0
    add(folders, root)
    const event = {added: [{uri: ToUri(root), name: root}], removed: []}
    Notify('workspace/didChangeWorkspaceFolders', {event: event})
  endif
  var document = {path: path, uri: path == '' ? $'untitled:{buffer}' : ToUri(path),
    language: getbufvar(buffer, '&filetype'), version: getbufvar(buffer, 'changedtick'),
    lines: LinesOf(buffer)}
  documents[buffer] = document
  Notify('textDocument/didOpen', {textDocument: {uri: document.uri, version: document.version,
    languageId: document.language, text: join(document.lines + [''], "\n")}})
enddef

def Close(buffer: number)
  if documents->has_key(buffer)
    Notify('textDocument/didClose', {textDocument: {uri: remove(documents, buffer).uri}})
  endif
enddef

# How many items two lists share at their starts, and how many of the others at their ends.
def SharedEnds(old: list<any>, new: list<any>): list<number>
  const most = min([len(old), len(new)])
  var [before, after] = [0, 0]
  while before < most && old[before] == new[before]
    before += 1
  endwhile
  while before + after < most && old[-1 - after] == new[-1 - after]
    after += 1
  endwhile
  return [before, after]
enddef

# split() would miss a line end that a combining character follows.
def SplitLines(text: string): list<string>
  var lines: list<string>
  var [start, end] = [0, stridx(text, "\n")]
  while end >= 0
    add(lines, strpart(text, start, end - start))
    [start, end] = [end + 1, stridx(text, "\n", end + 1)]
  endwhile
  return lines + [strpart(text, start)]
enddef

def PositionAfter(first_line: number, characters: list<number>): dict<number>
  const lines = SplitLines(list2str(characters))
  return {line: first_line + len(lines) - 1, character: strchars(lines[-1])}
enddef

# The smallest change between two texts. The server finds the cursor by it, and works ahead there.
def ChangeBetween(old_lines: list<string>, new_lines: list<string>): dict<any>
  # One shared line is kept on each side, for the line end between it and the changed ones.
  const [above, below] = SharedEnds(old_lines, new_lines)->map((_, lines) => max([0, lines - 1]))
  const old = str2list(join(slice(old_lines, above, len(old_lines) - below), "\n"))
  const new = str2list(join(slice(new_lines, above, len(new_lines) - below), "\n"))
  const [before, after] = SharedEnds(old, new)
  const start = PositionAfter(above, slice(old, 0, before))
  const end = PositionAfter(above, slice(old, 0, len(old) - after))
  return {range: {start: start, end: end}, text: list2str(slice(new, before, len(new) - after))}
enddef

def SendChange(buffer: number)
  var document = documents[buffer]
  const lines = LinesOf(buffer)
  const change = ChangeBetween(document.lines + [''], lines + [''])
  extend(document, {lines: lines, version: getbufvar(buffer, 'changedtick')})
  Notify('textDocument/didChange',
    {textDocument: {uri: document.uri, version: document.version}, contentChanges: [change]})
enddef

def IsCurrent(buffer: number, version: any): bool
  return type(version) == v:t_number && version == getbufvar(buffer, 'changedtick')
enddef

# Brings the server up to date with every buffer. Returns whether it has the current one.
def Sync(): bool
  if server_state == 'new' && IsServed(bufnr())
    StartServer()
  endif
  if server_state == 'new' || server_state == 'stopped'
    return false
  endif
  for [key, document] in items(documents)
    const buffer = str2nr(key)
    if !IsServed(buffer) || document.path != PathOf(buffer)
        || document.language != getbufvar(buffer, '&filetype')
      Close(buffer)
    elseif !IsCurrent(buffer, document.version)
      SendChange(buffer)
    endif
  endfor
  # A buffer with unsaved changes counts even if it was never entered, as after :bufdo.
  for buffer in [bufnr()] + getbufinfo({bufmodified: true})->mapnew((_, info) => info.bufnr)
    if !documents->has_key(buffer) && IsServed(buffer)
      Open(buffer)
    endif
  endfor
  return documents->has_key(bufnr())
enddef

# The cursor's line: its `number`, and the text before (`head`) and after (`tail`) the cursor.
def Place(): dict<any>
  const [text, column] = [getline('.'), col('.') - 1]
  return {buffer: bufnr(), number: line('.'), head: strpart(text, 0, column),
    tail: strpart(text, column)}
enddef

def CursorParams(): dict<any>
  const document = documents[bufnr()]
  return {textDocument: {uri: document.uri, version: document.version},
    position: {line: line('.') - 1, character: strchars(Place().head)}}
enddef

# The text of a position's line before it, and after it.
def SplitAt(position: dict<any>): list<string>
  const text = getline(position.line + 1)
  return [strcharpart(text, 0, position.character), strcharpart(text, position.character)]
enddef

# Whether Vim would save this text rightly. With another 'encoding', as in the C locale, it passes
# a UTF-8 file's bytes through, but converts the server's text.
def CanInsert(text: string): bool
  return &encoding == 'utf-8' || text !~ '[^\x01-\x7f]'
enddef

# Whether an edit was made for exactly the text of the current buffer, and can be made in it.
def CanApply(target: dict<any>, text: string): bool
  return documents->has_key(bufnr()) && target.uri == documents[bufnr()].uri
    && IsCurrent(bufnr(), target.version) && &modifiable && CanInsert(text)
    && !HasStrayLineEnds(getline(1, '$'))
enddef

# Replaces a range of the current buffer, and returns the line and column where the text ends.
# Lines that stay the same are not touched, so they keep their marks and the cursor.
def Replace(range: dict<any>, text: string): list<number>
  var new = SplitLines(SplitAt(range.start)[0] .. text)
  const end = [range.start.line + len(new), len(new[-1]) + 1]
  new[-1] ..= SplitAt(range.end)[1]
  const old = range(range.start.line + 1, range.end.line + 1)->mapnew((_, at) => getline(at))
  # Lines are matched from below, since a range can end on the empty line after the last line end.
  const [below, shared_above] = SharedEnds(reverse(copy(old)), reverse(copy(new)))
  const above = min([shared_above, line('$') - range.start.line])
  const first = range.start.line + above + 1
  const removed = min([len(old) - above - below, line('$') - first + 1])
  const added = slice(new, above, len(new) - below)
  setline(first, slice(added, 0, removed))
  append(first + removed - 1, slice(added, removed))
  if removed > len(added)
    deletebufline('%', first + len(added), first + removed - 1)
  endif
  return end
enddef

# Adds the import that an accepted suggestion needs, unless the user has typed on meanwhile.
def ApplyImport(change: dict<any>): bool
  const edit = change.edits[0]
  if !CanApply(change.textDocument, edit.newText)
    return false
  endif
  Replace(edit.range, edit.newText)
  Refresh()
  return true
enddef
