"""foragesim list"""

import foragesim
from foragesim.cli.options import Json, Plugin, load_plugins
from foragesim.cli.output import print_json, print_table


def command(plugin: Plugin = None, json: Json = False) -> None:
    """Show the rules, and the shipped scenarios and studies."""
    load_plugins(plugin)
    tables = vars(foragesim.list())
    if json:
        print_json({name: table.to_dict("records") for name, table in tables.items()})
        return
    rules = tables["rules"]  # as a column of their own, parameters would squeeze the summaries
    rules["summary"] += rules.pop("parameters").map(lambda own: own and f" [{own}]")
    for table in tables.values():
        print_table(table.columns, table.itertuples(index=False))
