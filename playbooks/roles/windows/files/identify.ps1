# The few facts that choose a build. No WMI, which refuses remote users who are not administrators.
param(
    [string] $Library
)

$Ansible.Changed = $false
if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') {
    throw 'An application control policy constrains PowerShell here. Use a host without one.'
}
. ([scriptblock]::Create($Library))

$system = 'HKEY_LOCAL_MACHINE\SOFTWARE\Microsoft'
# The variable in the environment would give the architecture of PowerShell, not of the machine.
$architecture = [Microsoft.Win32.Registry]::GetValue(
    'HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet\Control\Session Manager\Environment',
    'PROCESSOR_ARCHITECTURE', $env:PROCESSOR_ARCHITECTURE)
$identifier = [Microsoft.Win32.Registry]::GetValue("$system\Cryptography", 'MachineGuid', '')
$restart = "$system\Windows\CurrentVersion\Component Based Servicing\RebootPending"

$Ansible.Result = @{
    rsalab = @{
        system = 'Windows'
        architecture = [string] $architecture
        machine = "$env:COMPUTERNAME $identifier"
        boot = Get-Boot
        facts = @{
            powershell = $PSVersionTable.PSVersion.ToString()
            language = [Globalization.CultureInfo]::InstalledUICulture.Name
            session_priority = [Diagnostics.Process]::GetCurrentProcess().PriorityClass.ToString()
            restart_pending = [bool] (Test-Path -LiteralPath "Registry::$restart")
        }
    }
}
