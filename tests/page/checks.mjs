// What test_page.py does in the browser: node checks.mjs CHECK PAGE [TEXT]
import { withPage } from "./browser.mjs";
import { chartChecks } from "./chart_checks.mjs";
import { comparisonChecks } from "./comparison_checks.mjs";
import { gateChecks } from "./gate_checks.mjs";
import { graphChecks } from "./graph_checks.mjs";
import { profileChecks } from "./profile_checks.mjs";

const [check, path, text] = process.argv.slice(2);
await withPage(path, (page) =>
  ({ ...profileChecks, ...comparisonChecks, ...gateChecks, ...graphChecks, ...chartChecks })[check](
    page,
    text,
  ),
);
