# What the scripts share: our folder on the host, and the lock by which runs take turns in it.
#
# All scripts keep to Windows PowerShell 5.1 and to ASCII. They reach files through .NET, because
# cmdlets read brackets in a path as wildcards and choose encodings by version.

Set-StrictMode -Version 2

function Get-OwnFolder([string] $Name) {
    if (-not $Name) {
        $Name = [IO.Path]::Combine($env:LOCALAPPDATA, 'rsalab-host')
    }
    $Name = [Environment]::ExpandEnvironmentVariables($Name) -replace '^~[\\/]', ''
    [IO.Path]::GetFullPath([IO.Path]::Combine($env:USERPROFILE, $Name))
}

# Says whether the host was last prepared quiet or as shipped.
function Get-ModeNote([string] $Root) {
    [IO.Path]::Combine($Root, 'quiet-mode')
}

function ConvertFrom-Packed([string] $Text) {
    ConvertFrom-Json ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($Text)))
}

function Get-Sha256([byte[]] $Bytes) {
    $hash = [Security.Cryptography.SHA256]::Create().ComputeHash($Bytes)
    [BitConverter]::ToString($hash).Replace('-', '').ToLowerInvariant()
}

function Add-Source([string] $Source) {
    # A stale LIB, left by Visual Studio, makes the compiler warn, and Add-Type fail.
    $env:LIB = $null
    Add-Type -TypeDefinition $Source -IgnoreWarnings
}

# Starting PowerShell and its compiler leaves the system busy for a moment.
function Wait-ForCalm {
    for ($tries = 0; $tries -lt 8; $tries++) {
        if ([Rsalab.Session]::BusyPercent(250) -lt 20) { break }
    }
}

# The kernel's count of boots. The time of the boot would move whenever the clock is set.
function Get-Boot {
    $manager = 'HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet\Control\Session Manager'
    [string] [Microsoft.Win32.Registry]::GetValue(
        "$manager\Memory Management\PrefetchParameters", 'BootId', '')
}

function Get-Birth([Diagnostics.Process] $Process) {
    [string] $Process.StartTime.ToUniversalTime().Ticks
}

# Windows lets a session's processes run on when its connection is cut.
function Stop-EarlierAttempt([string] $Note, [string] $Owner) {
    try {
        $holder, $id, $birth = [IO.File]::ReadAllText($Note).Split(' ')
        $process = [Diagnostics.Process]::GetProcessById([int] $id)
        if ($holder -eq $Owner -and $process.Id -ne $PID -and (Get-Birth $process) -eq $birth) {
            $process.Kill()
        }
    }
    catch {
        Write-Verbose 'No earlier attempt is running.'
    }
}

function Wait-Mutex([Threading.Mutex] $Mutex, [int] $Seconds) {
    try {
        $Mutex.WaitOne($Seconds * 1000)
    }
    catch [Threading.AbandonedMutexException] {
        $true  # its holder was killed
    }
}

# While the action runs, no other run measures or unpacks in this folder.
function Invoke-InTurn(
    [string] $Root, [string] $Owner, [int] $Seconds, [scriptblock] $Action, [scriptblock] $Tell = {}
) {
    $null = [IO.Directory]::CreateDirectory($Root)
    $note = [IO.Path]::Combine($Root, 'turn')
    Stop-EarlierAttempt $note $Owner
    $key = [Text.Encoding]::UTF8.GetBytes("$env:USERNAME $Root".ToLowerInvariant())
    $mutex = New-Object Threading.Mutex $false, "Global\rsalab-$(Get-Sha256 $key)"
    if (-not (Wait-Mutex $mutex 0)) {
        & $Tell 'waiting'
        if (-not (Wait-Mutex $mutex $Seconds)) {
            throw "Another run has kept this host busy for $Seconds s."
        }
        & $Tell 'started'
    }
    try {
        $birth = Get-Birth ([Diagnostics.Process]::GetCurrentProcess())
        [IO.File]::WriteAllText($note, "$Owner $PID $birth")
        & $Action
    }
    finally {
        $mutex.ReleaseMutex()
        $mutex.Dispose()
    }
}
