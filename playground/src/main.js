// The studio's page must not start before its host is in place, and a static import would not wait for that.

import "./host.js";

await import("./pane.js");
