" repofill for Vim: ghost text and next edits, accepted with Tab.
" `repofill setup vim` prints this file. Print it again after updating repofill.

" Neovim may share this folder. It has a plugin of its own.
if !has('patch-9.0.1378') || exists('g:loaded_repofill')
  finish
endif
vim9script
g:loaded_repofill = true

highlight default link RepofillGhost Comment
highlight default link RepofillLabel Comment
highlight default link RepofillOld DiffDelete
highlight default link RepofillNew DiffAdd
