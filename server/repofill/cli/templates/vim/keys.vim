# Keys, commands and events.

def Refresh()
  Sync()
  RefreshGhost()
  RefreshNextEdit()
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

def Dismiss()
  DeclineNextEdit('repofill.nextEditDismissed')
  DismissGhost()
  RequestNextEdit()
enddef

# Maps a key to an action while repofill shows something. Otherwise the key does what it did.
def ShareKey(mode: string, key: string, action: string)
  var earlier = maplist()->filter((_, each) => each.lhs == key && !each.buffer && !each.abbr
    && (stridx(each.mode, mode) >= 0 || each.mode == (mode == 'i' ? '!' : ' ')))->get(0, {})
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

# CTRL-X CTRL-Z closes Vim's completion menu, and leaves the text as it is.
inoremap <expr> <Plug>(repofill-accept)
  \ (pumvisible() ? '<C-X><C-Z>' : '') .. '<ScriptCmd>Accept()<CR>'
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
  autocmd BufEnter,TextChanged,TextChangedI,TextChangedP,CursorMoved,CursorMovedI * Refresh()
  # These come before the change is complete.
  autocmd ModeChanged,FileType,BufFilePost,BufWritePost * timer_start(0, (_) => Refresh())
  autocmd BufUnload * Close(str2nr(expand('<abuf>')))
augroup END
