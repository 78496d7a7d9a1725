# Runs a list of jobs, one after another, and reports all their results.
param(
    [string] $Library,
    [string] $Source,
    [string] $Folder,
    [string] $Stage,
    [string] $Jobs,
    [bool] $Quiet,
    [string] $Owner,
    [int] $TurnSeconds,
    [string] $Boot = '',
    $Session = $null,  # the agent's, with its way to send word of a wait
    [scriptblock] $Tell = {}
)
. ([scriptblock]::Create($Library))
if ($Boot -and $Boot -ne (Get-Boot)) {
    throw 'The host has rebooted since it was prepared.'
}
if (-not $Session) { Add-Source $Source }

$own = Get-OwnFolder $Folder
$copy = [IO.Path]::Combine($own, $Stage)
$results = New-Object Collections.ArrayList

Invoke-InTurn $own $Owner $TurnSeconds -Tell $Tell -Action {
    if (-not [IO.Directory]::Exists($copy)) {
        throw 'The copy of the programs has been removed.'
    }
    $mode = Get-ModeNote $own
    if ([IO.File]::Exists($mode) -and [IO.File]::ReadAllText($mode) -ne "$Quiet") {
        throw 'Another run has prepared this host with the opposite `quiet`.'
    }
    # A new file marks the copy as in use; setting a folder's time fails while it is open.
    $mark = [IO.Path]::Combine($copy, 'in-use')
    [IO.File]::WriteAllText($mark, '')
    [IO.File]::Delete($mark)

    if (-not $Session) {
        $Session = New-Object Rsalab.Session
        Wait-ForCalm
    }
    foreach ($job in (ConvertFrom-Packed $Jobs)) {
        $null = $results.Add(
            [Rsalab.Job]::Run($Session, $copy, [string[]] $job.argv, $job.timeout, $job.stop_at))
    }
}
$Ansible.Changed = $false
$Ansible.Result = @{ rsalab = @{ results = $results } }
