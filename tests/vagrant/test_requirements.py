"""Whatever is missing is found before any boot, with the command that mends it."""

import pytest

import support
from rsalab.config.vagrant_spec import VagrantSpec
from rsalab.errors import MissingToolError, RsalabError
from rsalab.targets.vagrant import vagrant_target
from rsalab.targets.vagrant.hypervisor import find_hypervisor
from rsalab.targets.vagrant.requirements import resolve
from rsalab.targets.vagrant.vm import Vm

pytestmark = pytest.mark.usefixtures("vagrant_home")

NO_DAEMON = "exit 1"
NO_KVM = 'case "$*" in *domcapabilities*) exit 1;; esac'
PLUGIN = 'echo "vagrant-libvirt (0.11.2, system)"'


def spec(**keys):
    return VagrantSpec(kind="vagrant", **keys)


def test_a_missing_vagrant(stand_in):
    stand_in("vagrant", "exit 127")
    with pytest.raises(MissingToolError, match="install vagrant"):
        vagrant_target("a", spec()).check()


@pytest.mark.parametrize(
    ("virsh", "vagrant", "fix"),
    [
        (NO_DAEMON, PLUGIN, "systemctl enable --now libvirtd"),
        (NO_KVM, PLUGIN, "VT-x or AMD-V"),
        ("true", "echo No plugins installed.", "vagrant plugin install vagrant-libvirt"),
    ],
)
def test_each_hypervisor_says_what_it_lacks(stand_in, virsh, vagrant, fix):
    stand_in("VBoxManage", "echo 'WARNING: The vboxdrv kernel module is not loaded.'; echo 7.0.20")
    stand_in("virsh", virsh)
    stand_in("vagrant", vagrant)
    with pytest.raises(MissingToolError) as raised:
        find_hypervisor(None, allow_emulation=False)
    assert fix in str(raised.value)
    assert "vboxconfig" in str(raised.value)


@pytest.mark.parametrize(("virsh", "emulated"), [("true", False), (NO_KVM, True)])
def test_emulation_is_the_last_resort(stand_in, virsh, emulated):
    support.require_tool("qemu-system-x86_64")
    stand_in("virsh", virsh)
    stand_in("vagrant", PLUGIN)
    found = find_hypervisor("libvirt", allow_emulation=True)
    assert (found.emulated, found.private) == (emulated, False)


@pytest.mark.usefixtures("virtualbox")
def test_a_missing_box_is_no_reason_to_fall_back(add_box):
    add_box("it's mine", "libvirt", "1.0")  # for the other provider
    with pytest.raises(RsalabError) as raised:
        vagrant_target("a", spec(box="it's mine")).check()
    assert not isinstance(raised.value, MissingToolError)
    assert """vagrant box add 'it'"'"'s mine' --provider virtualbox""" in str(raised.value)


def test_the_offline_box_of_an_older_recipe_does_not_count(stand_in, add_box):
    stand_in("virsh", "true")
    add_box("rsalab-debian", "libvirt", "1.0")
    with pytest.raises(RsalabError, match="make box"):
        resolve("a", spec(box="rsalab-debian"))


@pytest.mark.usefixtures("virtualbox")
def test_the_newest_version_of_the_default_box_is_chosen(add_box):
    for version in ("2601.0.0", "999.0.0"):
        add_box("gusztavvargadr/windows-11", "virtualbox", version)
    settings, tools = resolve("a", spec(os="Windows", communicator="winssh"))
    assert (settings.box_version, settings.emulated) == ("2601.0.0", False)
    assert tools["virtualbox"] == "7.0.20"


@pytest.mark.usefixtures("virtualbox")
def test_missing_winrm_gems(tmp_path, monkeypatch):
    """Hides the gems from a Vagrant that has them, with the error of one that has not."""
    (tmp_path / "winrm.rb").write_text('raise LoadError, "cannot load such file -- winrm"')
    monkeypatch.setenv("RUBYLIB", str(tmp_path))
    with pytest.raises(MissingToolError, match=r"vagrant plugin install winrm .* winssh"):
        resolve("a", spec(os="windows"))


def test_a_virtualbox_that_this_vagrant_does_not_know(stand_in):
    stand_in("VBoxManage", "echo 99.0.0r1")
    with pytest.raises(MissingToolError, match="version of VirtualBox"):
        resolve("a", spec())


def test_a_vm_has_one_user_at_a_time():
    first, second = Vm("a"), Vm("a")
    with first.borrowed(), pytest.raises(RsalabError, match="in use by another rsalab"):
        second.claim()
    with second.borrowed():
        assert second.claimed


def test_release_is_safe_before_prepare_and_twice():
    target = vagrant_target("a", spec())
    target.release()
    target.release()
    assert not target.vm.folder.exists()


def test_the_command_on_vms_that_were_never_made():
    for action in ("status", "destroy"):
        done = support.rsalab("vm", action, "assa-agyei2023")
        assert (done.returncode, done.stdout) == (0, "linux: not made\nwindows: not made\n")
    done = support.rsalab("vm", "up", "quick")
    assert done.returncode == 2
    assert "no target of `kind: vagrant`" in done.stderr
