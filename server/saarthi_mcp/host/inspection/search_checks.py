"""Why search by meaning does not work, on the line of the setting that it concerns."""

from collections.abc import Iterator

from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.problems import Problem, problem
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.search_model import LACKS_PACKAGES, chosen_model, has_packages


def search_problems(host: Host, file: ConfigFile) -> Iterator[Problem]:
    root = None if file.location.folder else file.document.root
    if not (root and (model := chosen_model(file.settings, host.resolution, host.paths))):
        return
    switch, fault = root.nearest("settings", "searchByMeaning"), model.folder_fault()
    if not has_packages():
        yield problem("search-model", switch, LACKS_PACKAGES)
    elif not fault and model == host.meaning.model:
        fault = host.meaning.fault
    if fault:
        at = root.nearest("settings", "searchModel") if file.settings.search_model else switch
        yield problem("search-model", at, fault)
