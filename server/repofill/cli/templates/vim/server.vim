# The server. One process serves every project, so that the model is loaded once.

const CAPABILITIES = {
  # Positions count code points, as strchars() does.
  general: {positionEncodings: ['utf-32']},
  textDocument: {inlineCompletion: {}},
  workspace: {applyEdit: true, workspaceFolders: true, workspaceEdit: {documentChanges: true}},
  experimental: {repofillJumps: true},
}

var job: job
# One of 'new', 'starting', 'ready' and 'stopped'.
var server_state = 'new'
# Notifications wait while the server starts, so that it learns of the first edits too.
var waiting: list<dict<any>>
var activity = 'starting'

# For 'statusline'.
def g:RepofillStatus(): string
  const state = IsTooLarge(bufnr()) ? 'off, the file is over 2 MB'
    : server_state == 'ready' ? activity : server_state
  return state == 'new' ? '' : $'repofill: {state}'
enddef

def NoteStatus(status: dict<any>)
  const model = status.model.state
  activity = !status.enabled ? 'off' : status.index.state != 'ready' ? 'indexing'
    : model == 'ready' || model == 'off' ? 'ready' : $'model {model}'
  redrawstatus!
enddef

def Tell(message: string)
  # A message that wraps would stop the user's typing with a prompt. A popup does not.
  popup_notification(message, {line: 1, col: &columns, pos: 'topright', time: 10000,
    minwidth: 1, maxwidth: &columns - 4})
enddef

# The program on PATH, or ''. On Windows, a bare name would be sought in the current folder first,
# which may be an untrusted repository.
def FindServer(): string
  return split($PATH, has('win32') ? ';' : ':')
    ->mapnew((_, folder) => isabsolutepath(folder) ? exepath($'{folder}/repofill') : '')
    ->filter((_, program) => program != '')->get(0, '')
enddef

def StartServer()
  const program = FindServer()
  if program == ''
    server_state = 'stopped'
    Tell('repofill is not on PATH. Run install.py in its clone, and then :RepofillRestart.')
    return
  endif
  [server_state, activity] = ['starting', 'starting']
  # The server is not killed when Vim exits: it saves its state, and ends with its input.
  job = job_start([program, 'serve'], {in_mode: 'lsp', out_mode: 'lsp', err_io: 'null',
    noblock: true, stoponexit: '', out_cb: OnMessage, exit_cb: OnExit})
  waiting = [{method: 'initialized', params: {}}]
  const params = {processId: getpid(), rootUri: null, capabilities: CAPABILITIES}
  ch_sendexpr(job, {method: 'initialize', params: params}, {callback: OnInitialized})
enddef

def OnInitialized(source: channel, _: dict<any>)
  server_state = 'ready'
  for message in waiting
    ch_sendexpr(source, message)
  endfor
  ClearGhost()
  Refresh()
  RequestNextEdit()
enddef

def RestartServer()
  if job_status(job) == 'run'
    job_setoptions(job, {exit_cb: (_, _) => 0})
    ch_close(job)
  endif
  ForgetServer()
  StartServer()
enddef

def IsReady(): bool
  return server_state == 'ready' && ch_status(job) == 'open'
enddef

def ForgetServer()
  server_state = 'stopped'
  ClearGhost()
  ClearNextEdit()
  ForgetDocuments()
enddef

def OnExit(_: job, _: number)
  ForgetServer()
  Tell('repofill has stopped. Run `repofill doctor` to see why, and then :RepofillRestart.')
enddef

def Notify(method: string, params: dict<any>)
  if server_state == 'starting'
    add(waiting, {method: method, params: params})
  elseif IsReady()
    ch_sendexpr(job, {method: method, params: params})
  endif
enddef

# Returns the request's id, or 0. OnResult is not called if the request fails or is cancelled.
def Request(method: string, params: dict<any>, OnResult: func): number
  def OnReply(_: channel, reply: dict<any>)
    if reply->has_key('result')
      OnResult(reply.result)
    endif
  enddef
  const message = {method: method, params: params}
  return IsReady() ? ch_sendexpr(job, message, {callback: OnReply}).id : 0
enddef

def RunCommand(name: string, arguments: list<any>)
  Request('workspace/executeCommand', {command: name, arguments: arguments}, (_) => 0)
enddef

def OnMessage(source: channel, message: dict<any>)
  const method = message->get('method', '')
  if method == 'window/showMessage'
    Tell(message.params.message)
  elseif method == 'repofill/status'
    NoteStatus(message.params)
  elseif method == 'workspace/applyEdit'
    const result = {applied: ApplyImport(message.params.edit.documentChanges[0])}
    # ch_sendexpr() takes only numbers as ids, and the server's are strings.
    const reply = json_encode({jsonrpc: '2.0', id: message.id, result: result})
    ch_sendraw(source, $"Content-Length: {len(reply)}\r\n\r\n{reply}")
  endif
enddef
