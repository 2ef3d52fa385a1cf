(require 'eglot)

(defun repofill ()
  "Complete with repofill in this project's buffers of this mode.
Eglot runs one server for a buffer, so this takes the place of any other."
  (interactive)
  (unless (executable-find "repofill")
    (user-error "repofill is not on `exec-path'.  Run install.py in its clone"))
  (let ((eglot-server-programs `((,major-mode "repofill" "serve"))))
    (call-interactively #'eglot)))
