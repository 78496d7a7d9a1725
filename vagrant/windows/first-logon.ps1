# Runs once, elevated, from the answer disc. It lets Vagrant in, and leaves Defender, Windows
# Update and the scheduled tasks as Microsoft ships them.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

# rsalab shows what reaches the serial port, and ends the build at a line with "failed:".
function Send-Status([string] $Text) {
    try {
        $port = New-Object System.IO.Ports.SerialPort 'COM1'
        $port.Open()
        $port.WriteLine('rsalab: ' + ($Text -replace '\s+', ' '))
        Start-Sleep -Seconds 1
        $port.Close()
    } catch {
        Write-Warning $Text
    }
}

function Install-OpenSsh {
    # It comes from Windows Update, which may not be ready just after the first logon.
    for ($attempt = 1; -not (Get-Service -Name sshd -ErrorAction SilentlyContinue); $attempt++) {
        if ($attempt -gt 5) { throw "OpenSSH could not be installed. The VM needs the internet. $reason" }
        try {
            Add-WindowsCapability -Online -Name 'OpenSSH.Server~~~~0.0.1.0' | Out-Null
        } catch {
            $reason = $_
            Start-Sleep -Seconds 60
        }
    }
}

try {
    Send-Status 'Windows is installed. Setting up WinRM.'
    # Windows would log on once more than the answer file asks.
    $winlogon = 'HKLM:\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Winlogon'
    Set-ItemProperty -Path $winlogon -Name AutoLogonCount -Value 0 -Type DWord
    Set-LocalUser -Name vagrant -PasswordNeverExpires $true
    # A guest that waits for its turn must not fall asleep.
    powercfg.exe /change standby-timeout-ac 0
    powercfg.exe /change hibernate-timeout-ac 0

    Enable-PSRemoting -Force -SkipNetworkProfileCheck | Out-Null
    Set-Service -Name WinRM -StartupType Automatic
    # Each VM made from the box sees a new network, which Windows takes for a public one.
    New-NetFirewallRule -DisplayName 'rsalab' -Profile Any -Protocol TCP -LocalPort 22, 5985 | Out-Null

    Send-Status 'Installing OpenSSH from Windows Update.'
    Install-OpenSsh
    $folder = New-Item -ItemType Directory -Force -Path (Join-Path $env:ProgramData 'ssh')
    $keys = Join-Path $folder.FullName 'administrators_authorized_keys'
    Get-Content -Path (Join-Path $PSScriptRoot 'key.pub') | Set-Content -Path $keys -Encoding Ascii
    # sshd ignores the file unless it is for Administrators and SYSTEM alone.
    icacls.exe $keys /inheritance:r /grant '*S-1-5-32-544:F' /grant '*S-1-5-18:F' | Out-Null
    if ($LASTEXITCODE) { throw "icacls exited with $LASTEXITCODE." }

    # Last, because Packer shuts Windows down as soon as it can log in.
    Set-Service -Name sshd -StartupType Automatic
    Start-Service -Name sshd
} catch {
    Send-Status "failed: $_"
}
