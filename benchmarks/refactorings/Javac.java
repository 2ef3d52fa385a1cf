import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import javax.tools.ToolProvider;

/** Runs javac for each line of tab-separated arguments, so that the JVM starts only once. */
class Javac {
    public static void main(String[] unused) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            var javac = ToolProvider.getSystemJavaCompiler();
            // A status above 1 is a crash, after which the remaining files are not checked.
            if (javac.run(null, System.out, System.out, line.split("\t")) > 1) {
                System.exit(1);
            }
            System.out.println("(end)");
        }
    }
}
