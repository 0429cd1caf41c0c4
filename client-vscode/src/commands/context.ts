import type { Connection } from "../connection";
import type { Projects } from "../projects";

/** A command works with these. The server is running, and the workspace is trusted. */
export interface Context {
  zelda: Connection;
  projects: Projects;
}
