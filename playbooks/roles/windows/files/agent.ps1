# Stays for as long as its connection does, and measures what each line of its input asks.
# The controller sends nothing while a job runs, and nothing is sent to it.
param(
    [string] $Library,
    [string] $Source,
    [string] $Measure
)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
. ([scriptblock]::Create($Library))
Add-Source $Source
$session = New-Object Rsalab.Session
$measureJobs = [scriptblock]::Create($Measure)

# Bytes, so that no code page touches a message.
$connection = [Console]::OpenStandardOutput()
function Send-Message([hashtable] $Message) {
    $json = ConvertTo-Json $Message -Compress -Depth 5
    $bytes = [Text.Encoding]::UTF8.GetBytes("`nrsalab $json`n")
    $connection.Write($bytes, 0, $bytes.Length)
    $connection.Flush()
}
$tell = { param([string] $State) Send-Message @{ state = $State } }

Wait-ForCalm
& $tell 'ready'
while ($null -ne ($line = [Console]::In.ReadLine())) {
    $asked = ConvertFrom-Json $line
    $Ansible = [PSCustomObject] @{ Result = @{}; Changed = $false }
    $parameters = @{
        Library = $Library; Session = $session; Tell = $tell
        Folder = $asked.folder; Stage = $asked.stage; Jobs = $asked.jobs; Quiet = $asked.quiet
        Boot = $asked.boot; Owner = $asked.owner; TurnSeconds = $asked.turn_seconds
    }
    try {
        $null = & $measureJobs @parameters
        Send-Message $Ansible.Result
    }
    catch {
        Send-Message @{ msg = "$_" }
    }
}
