"""The real Vagrant loads and validates the Vagrantfile."""

import json
from xml.etree import ElementTree

import pytest

import support
from rsalab.config.vagrant_spec import VagrantSpec
from rsalab.errors import RsalabError
from rsalab.targets.vagrant.program import ask
from rsalab.targets.vagrant.settings import Settings, read_settings, vm_id, write_project

HOSTILE = "é \"#{raise 'ran'}\" `false` $(false) </description>&{{ 1 }}%s\\"
GUESTS = [("linux", "ssh"), ("windows", "winrm"), ("windows", "winssh")]

# Vagrant loads the Vagrantfile in its home first. This one reports what Vagrant ended up with.
REPORTER = """
at_exit do
  seen = ObjectSpace.each_object(Vagrant::Machine).to_h do |machine|
    vm, provider = machine.config.vm, machine.provider_config
    sizes = if machine.provider_name == :libvirt
              { cpus: provider.cpus, memory: provider.memory,
                description: provider.description, driver: provider.driver,
                hyperv: provider.clock_timers.any? { |timer| timer[:name] == "hypervclock" } }
            else
              provider.customizations.to_h { |_, words| [words[2].delete("-"), words[3]] }
            end
    open = vm.networks.reject { |_, options| options[:disabled] }.map { |_, o| o[:guest] }
    [machine.name, sizes.merge(box: vm.box, communicator: vm.communicator, guest: vm.guest,
                               timeout: vm.boot_timeout, provider: machine.provider_name,
                               forwarded: open.sort)]
  end
  File.write(File.join(__dir__, "seen.json"), JSON.generate(seen))
end
"""

# A box with sizes and a forwarded port of its own, as the default Windows box has.
OPINIONATED_BOX = """
Vagrant.configure("2") do |config|
  config.vm.communicator = "winrm"
  %w[virtualbox libvirt].each do |name|
    config.vm.provider(name) do |provider, override|
      provider.cpus = 2
      provider.memory = 4096
      override.vm.network :forwarded_port, guest: 3389, host: 53389, auto_correct: true
    end
  end
end
"""


def settings_of(provider, os, communicator, emulated=False):
    name = f"{HOSTILE}\n{communicator}"
    return Settings(
        id=vm_id(name, VagrantSpec(kind="vagrant", os=os)),
        name=name,
        os=os,
        box=HOSTILE if os == "linux" else "some/windows",
        box_version=None,
        provider=provider,
        communicator=communicator,
        cpus=3,
        memory_mb=1234,
        boot_timeout=2345,
        emulated=emulated,
        private=False,
    )


@pytest.fixture
def winrm_gems(tmp_path, monkeypatch):
    """For the gems that Debian's Vagrant lacks. Validation needs only their errors' names."""
    folder = tmp_path / "gems"
    folder.mkdir()
    for gem in ("winrm-fs", "winrm-elevated"):
        (folder / f"{gem}.rb").touch()
    (folder / "winrm.rb").write_text(
        "module WinRM; def self.const_missing(_) = StandardError; end\n"
        "class HTTPClient; def self.const_missing(_) = StandardError; end\n"
    )
    monkeypatch.setenv("RUBYLIB", str(folder))


@pytest.mark.usefixtures("virtualbox", "winrm_gems")
@pytest.mark.parametrize("provider", ["virtualbox", "libvirt"])
def test_it_validates_and_hostile_values_arrive_unchanged(provider, vagrant_home, add_box):
    emulated = {"linux": provider == "libvirt", "windows": False}
    machines = [settings_of(provider, *guest, emulated[guest[0]]) for guest in GUESTS]
    add_box("some/windows", provider, "1.0", OPINIONATED_BOX)
    (vagrant_home / "Vagrantfile").write_text(REPORTER)
    project = vagrant_home.parent / "it's a <folder> é"
    project.mkdir()
    write_project(project, machines)

    answer = ask("vagrant", "validate", folder=project, provider=provider)

    assert answer.returncode == 0, answer.stdout + answer.stderr
    seen = json.loads((vagrant_home / "seen.json").read_text(encoding="utf-8"))
    assert sorted(seen) == sorted(machine.id for machine in machines)
    for machine in machines:
        got = seen[machine.id]
        assert (got["box"], got["provider"]) == (machine.box, provider)
        assert (int(got["cpus"]), int(got["memory"]), got["timeout"]) == (3, 1234, 2345)
        assert got["communicator"] == machine.communicator
        assert (got["guest"] == "windows") == (machine.os == "windows")
        needs_winrm_port = (provider, machine.communicator) == ("virtualbox", "winrm")
        assert got["forwarded"] == ([22, 5985, 5986] if needs_winrm_port else [22])
        if provider == "libvirt":
            pasted = ElementTree.fromstring(f"<description>{got['description']}</description>")
            assert pasted.text == f"rsalab target {machine.name}"
            assert got["driver"] == ("qemu" if machine.emulated else "kvm")
            assert got["hyperv"] == (machine.os == "windows")
        else:
            assert got["paravirtprovider"] == {"linux": "kvm", "windows": "hyperv"}[machine.os]


def test_the_stored_format_opens_and_a_newer_one_is_refused(tmp_path):
    sample = support.ROOT / "tests" / "samples" / "vm-1"
    assert read_settings(sample).box == "rsalab-debian"

    listing = json.loads((sample / "machines.json").read_text()) | {"format": 2}
    (tmp_path / "machines.json").write_text(json.dumps(listing))
    with pytest.raises(RsalabError, match="newer rsalab"):
        read_settings(tmp_path)


def test_a_quieted_guest_is_never_reused_as_one_that_is_as_shipped():
    ids = {vm_id("a", VagrantSpec(kind="vagrant", quiet=quiet)) for quiet in (True, False)}
    assert len(ids) == 2


def test_a_vm_of_the_first_release_keeps_its_folder_and_its_disk():
    made = read_settings(support.ROOT / "tests" / "samples" / "vm-1")
    spec = VagrantSpec(kind="vagrant", box=made.box, memory_mb=made.memory_mb)
    assert vm_id(made.name, spec) == made.id
    assert made.same_vm(Settings.model_validate(made.model_dump()))


@pytest.mark.usefixtures("virtualbox", "winrm_gems")
@pytest.mark.parametrize("provider", ["virtualbox", "libvirt"])
def test_the_windows_box_of_our_builder_validates(provider, vagrant_home, add_box, tmp_path):
    packed = (support.ROOT / "vagrant" / "windows" / "Vagrantfile").read_text()
    add_box("some/windows", provider, "1.0", packed)
    for file in ("key", "password"):
        (next(vagrant_home.glob("boxes/*/1.0/*")) / file).write_text("secret")
    write_project(tmp_path, [settings_of(provider, "windows", way) for way in ("winrm", "winssh")])
    answer = ask("vagrant", "validate", folder=tmp_path, provider=provider)
    assert answer.returncode == 0, answer.stdout + answer.stderr
