# Keys, commands and events.

def Refresh()
  Sync()
  RefreshGhost()
  RefreshNextEdit()
enddef

# Undo restores a line together with whatever was drawn in it.
def EraseStaleDrawings()
  if empty(next_edit) || requested_at != Moment()
    Erase(bufnr(), PROPERTY_TYPES)
  endif
enddef

def IsMenuOpen(): bool
  return pumvisible() || (exists('*coc#pum#visible') && !!call('coc#pum#visible', []))
enddef

def g:RepofillIsVisible(): bool
  return RestOfSuggestion() != '' || NextEditHasTab() || IgnoresTab()
enddef

def Accept()
  if RestOfSuggestion() != ''
    AcceptGhost()
  elseif NextEditHasTab()
    AcceptNextEdit()
  endif
enddef

# The keys that accept in Insert mode.
def AcceptingKeys(): string
  # CTRL-X CTRL-Z closes Vim's completion menu, and leaves the text as it is.
  var keys = pumvisible() ? "\<C-X>\<C-Z>" : ''
  if NextEditHasTab()
    # Insert mode notices only moves made by a cursor key. Without one, it would leave the typing at
    # the new place out of undo, and Esc would delete a space there as an unused automatic indent.
    keys ..= $"\<End>\<Cmd>call cursor(0, {col('.')})\<CR>"
  endif
  return keys .. "\<ScriptCmd>Accept()\<CR>"
enddef

def Dismiss()
  DeclineNextEdit('repofill.nextEditDismissed')
  DismissGhost()
  RequestNextEdit()
enddef

# The key's own global mapping, else one for another name of it, as CTRL-I is for Tab, else {}.
def GlobalMapping(mode: string, key: string): dict<any>
  const mappings = maplist()->filter((_, each) => !each.buffer && !each.abbr
    && (stridx(each.mode, mode) >= 0 || each.mode == (mode == 'i' ? '!' : ' ')))
  const typed = eval($'"\{key}"')
  const own = mappings->copy()->filter((_, each) => each.lhs == key)
  const aliases = mappings->copy()->filter((_, each) => each->get('lhsrawalt', '') == typed)
  return get(own + aliases, 0, {})->copy()
enddef

# Maps a key to an action while repofill shows something. Otherwise the key does what it did.
def ShareKey(mode: string, key: string, action: string)
  var earlier = GlobalMapping(mode, key)
  var otherwise = key
  if !empty(earlier)
    otherwise = $'<Plug>(repofill-instead-of-{action})'
    # An earlier mapping that may produce its own key becomes non-recursive, or it would loop.
    const may_loop = earlier.expr || earlier.rhs =~? $'\V{key}\|<C-I>'
    const moved = {lhs: otherwise, lhsraw: eval($'"\{otherwise}"'),
      noremap: may_loop ? 1 : earlier.noremap}
    mapset(mode, false, extend(earlier->filter((name, _) => name != 'lhsrawalt'), moved))
  endif
  # With :noremap, Tab would no longer expand an abbreviation.
  execute $'{mode}map <expr> {key} '
    .. $'g:RepofillIsVisible() ? "<Plug>(repofill-{action})" : "{otherwise}"'
enddef

def ShareKeys()
  if get(g:, 'repofill_keys', true)
    ShareKey('i', '<Tab>', 'accept')
    ShareKey('n', '<Tab>', 'accept')
    ShareKey('i', '<C-]>', 'dismiss')
  endif
enddef

inoremap <expr> <Plug>(repofill-accept) <SID>AcceptingKeys()
nnoremap <Plug>(repofill-accept) <ScriptCmd>Accept()<CR>
inoremap <Plug>(repofill-dismiss) <ScriptCmd>Dismiss()<CR>
inoremap <Plug>(repofill-suggest) <ScriptCmd>RequestSuggestion(INVOKED)<CR>

command RepofillSkip DeclineNextEdit('repofill.nextEditSkipped')
command RepofillDismiss Dismiss()
command RepofillBringBack RequestNextEdit({bringBack: true})
command RepofillRestart RestartServer()

augroup repofill
  # Keys are mapped last, so that those of the vimrc and of other plugins keep working.
  autocmd VimEnter * ShareKeys()
  autocmd TextChanged * EraseStaleDrawings()
  autocmd BufEnter,TextChanged,TextChangedI,TextChangedP,CursorMoved,CursorMovedI * Refresh()
  # These come before the change is complete.
  autocmd ModeChanged,FileType,BufFilePost,BufWritePost * timer_start(0, (_) => Refresh())
  autocmd BufUnload * Close(str2nr(expand('<abuf>')))
augroup END
