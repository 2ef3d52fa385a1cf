;; repofill, through copilot.el from MELPA.  GitHub's server is neither installed nor started.
(require 'copilot)
(require 'copilot-nes)

(setq copilot-server-executable "repofill"
      copilot-server-args '("serve")
      ;; Send whole files, or edits to a long one would land in the wrong place.
      copilot-max-char -1
      copilot-indent-offset-warning-disable t)

(defun repofill-drop-stale-offers (_start end deleted)
  "Hide what a change has displaced, as when a colon indents the line anew."
  (copilot-nes-dismiss)
  ;; `electric-pair-mode' deletes each typed bracket for a moment, which displaces nothing.
  (when (or (> deleted 1)
            (save-excursion (goto-char end) (skip-chars-backward " \t") (bolp)))
    (copilot-clear-overlay)))

(defun repofill-turn-on ()
  "Show repofill's ghost text and next edits in this buffer."
  (interactive)
  (cond
   ((or (not buffer-file-name) (file-remote-p buffer-file-name)))
   ((not (executable-find copilot-server-executable))
    (message "repofill is not on `exec-path'.  Run install.py in its clone"))
   ;; copilot.el would send a wrong path, to which your excludes don't apply.
   ((string-match-p "[#?%]" buffer-file-name)
    (message "repofill is off here, because the path has #, ? or %%"))
   (t
    (copilot-mode)
    (copilot-nes-mode)
    (add-hook 'after-change-functions #'repofill-drop-stale-offers nil t)
    ;; In a narrowed buffer, copilot.el would count an edit's lines from the wrong place.
    (add-hook 'post-command-hook (lambda () (when (buffer-narrowed-p) (copilot-nes-dismiss))) nil t)
    (add-hook 'window-buffer-change-functions
              (lambda (window) (copilot-nes--request-in-buffer (window-buffer window))) 90 t))))

(defun repofill-turn-off (&rest _)
  "Close this buffer in the server, which would miss a revert or a new name."
  (when copilot-mode
    (copilot-nes-mode -1)
    (copilot-mode -1)))

(defun repofill-turn-on-in-code ()
  (when (derived-mode-p 'prog-mode)
    (repofill-turn-on)))

(add-hook 'after-change-major-mode-hook #'repofill-turn-on-in-code)
(add-hook 'change-major-mode-hook #'repofill-turn-off)
(advice-add 'set-visited-file-name :before #'repofill-turn-off)
(add-hook 'after-set-visited-file-name-hook #'repofill-turn-on-in-code)

(copilot-on-notification 'window/showMessage
                         (lambda (params) (message "%s" (plist-get params :message))))

(define-advice copilot-nes--handle-response (:before-while (response uri _version) repofill)
  "Name a next edit that is in another file, which copilot.el can't show."
  (when-let* ((edit (seq-first (append (plist-get response :edits) nil)))
              (target (plist-get (plist-get edit :textDocument) :uri)))
    (if (equal target uri)
        (not (buffer-narrowed-p))
      (let ((message-log-max nil))
        (message "repofill: the next edit is in %s" (file-name-nondirectory target)))
      nil)))

(define-advice copilot--client-capabilities (:filter-return (capabilities) repofill)
  "Ask for the imports that accepted suggestions need."
  (plist-put (copy-sequence capabilities)
             :workspace `(:applyEdit t ,@(plist-get capabilities :workspace))))

(defun repofill-add-import (params)
  "Make the edit in PARAMS, unless the buffer has changed since the server saw it."
  (let* ((change (aref (plist-get (plist-get params :edit) :documentChanges) 0))
         (edit (aref (plist-get change :edits) 0)))
    (with-current-buffer (window-buffer)
      (if (not (equal (plist-get change :textDocument)
                      (list :uri (copilot--get-uri) :version copilot--doc-version)))
          '(:applied :json-false)
        (copilot-clear-overlay)
        (save-excursion
          (save-restriction
            (widen)
            (let ((region (copilot-nes--range-to-region (plist-get edit :range))))
              (goto-char (car region))
              (delete-region (car region) (cdr region))
              (insert (plist-get edit :newText)))))
        '(:applied t)))))

(copilot-on-request 'workspace/applyEdit #'repofill-add-import)
