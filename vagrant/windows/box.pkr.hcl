# Installs install.iso and packs the result as windows.box. rsalab runs this in a folder that
# also holds the filled-in answer file and the box's key and password.

variable "vm_name" { type = string }
variable "emulated" { type = bool }
variable "minutes" { type = number }

locals {
  answer_disc = ["Autounattend.xml", "first-logon.ps1", "key.pub"]
  cpus        = 2
  memory_mb   = 4096
  disk_mb     = 65536
  shutdown    = "shutdown /s /t 5 /f"
}

# With a BIOS and an empty disk, Windows' disc boots without a key being pressed.
source "qemu" "libvirt" {
  vm_name          = var.vm_name
  iso_url          = "install.iso"
  iso_checksum     = "none"
  cd_files         = local.answer_disc
  cd_label         = "RSALAB"
  cpus             = local.cpus
  cores            = local.cpus
  memory           = local.memory_mb
  disk_size        = local.disk_mb
  headless         = true
  boot_wait        = "1s"
  accelerator      = var.emulated ? "tcg" : "kvm"
  cpu_model        = var.emulated ? "max" : "host"
  machine_type     = "q35"
  disk_interface   = "ide" # on q35 this is SATA
  net_device       = "e1000e"
  skip_compaction  = true
  qemuargs = [
    ["-serial", "file:serial.log"],
    # Packer would open this port to the host's network.
    ["-netdev", "user,id=user.0,hostfwd=tcp:127.0.0.1:{{ .SSHHostPort }}-:22"],
  ]

  ssh_username         = "vagrant"
  ssh_private_key_file = "key"
  ssh_timeout          = "${var.minutes}m"
  shutdown_command     = local.shutdown
  shutdown_timeout     = "1h" # Windows may install updates first
}

source "virtualbox-iso" "virtualbox" {
  vm_name                 = var.vm_name
  iso_url                 = "install.iso"
  iso_checksum            = "none"
  cd_files                = local.answer_disc
  cd_label                = "RSALAB"
  cpus                    = local.cpus
  memory                  = local.memory_mb
  disk_size               = local.disk_mb
  headless                = true
  boot_wait               = "1s"
  guest_os_type           = "Windows10_64" # VirtualBox 6 has no type for 11
  firmware                = "bios"
  hard_drive_interface    = "sata"
  gfx_controller          = "vboxsvga"
  gfx_vram_size           = 64
  rtc_time_base           = "UTC"
  guest_additions_mode    = "disable"
  virtualbox_version_file = ""
  vboxmanage = [
    ["modifyvm", "{{ .Name }}", "--uart1", "0x3F8", "4"],
    ["modifyvm", "{{ .Name }}", "--uartmode1", "file", "${path.cwd}/serial.log"],
  ]
  vboxmanage_post = [["modifyvm", "{{ .Name }}", "--uart1", "off", "--vrde", "off"]]

  ssh_username         = "vagrant"
  ssh_private_key_file = "key"
  ssh_timeout          = "${var.minutes}m"
  shutdown_command     = local.shutdown
  shutdown_timeout     = "1h"
  post_shutdown_delay  = "15s"
}

build {
  sources = ["qemu.libvirt", "virtualbox-iso.virtualbox"]

  post-processor "vagrant" {
    output               = "windows.box"
    compression_level    = 0 # it is unpacked at once
    include              = ["key", "password"]
    vagrantfile_template = "Vagrantfile"
  }
}
