// The studio's page in VS Code. The order matters: the host is in place before the page starts.

import "./host.js";
import "../../../crates/tickchart-studio/page/main.js";
