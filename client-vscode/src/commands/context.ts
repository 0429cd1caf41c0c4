import type { Connection } from "../connection";
import type { Projects } from "../projects";

/** What a command works with. The server is running, and the workspace trusted. */
export interface Context {
  zelda: Connection;
  projects: Projects;
}
