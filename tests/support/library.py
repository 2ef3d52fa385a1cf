"""A small repository to search, in which no query's words are needed to find its answer."""

LIBRARY = """
--- disk.py
import os
import shutil


def purge_tree(path):
    for name in os.listdir(path):
        os.unlink(os.path.join(path, name))
    shutil.rmtree(path)


def checksum(blob):
    return hashlib.sha256(blob).hexdigest()
--- web/client.ts
export class Client {
  /** Gives up on a flaky quux. */
  async withBackoff(task, attempts) {
    for (let n = 0; n < attempts; n++) {
      try { return await task(); } catch { await sleep(2 ** n); }
    }
  }
}
--- stats/stats.go
package stats

func Mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
--- NOTES.md
delete a directory; compute the average; retry
"""
