// The oracle for Java lines: a JUnit Platform listener that asks JaCoCo's agent what each test ran. It writes
// jacoco.tsv, with a test's name and then its lines on each row.
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jacoco.agent.rt.RT;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.tools.ExecFileLoader;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

public final class PerTestJacoco implements TestExecutionListener {
    @Override
    public void executionStarted(TestIdentifier test) {
        RT.getAgent().reset();
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (test.isTest() && test.getSource().orElse(null) instanceof MethodSource) {
            String type = ((MethodSource)test.getSource().get()).getClassName();
            try {
                String row =
                    type + "#" + test.getLegacyReportingName().replace("()", "") + "\t" + lines() + "\n";
                Files.writeString(Path.of("jacoco.tsv"), row, StandardOpenOption.CREATE,
                                  StandardOpenOption.APPEND);
            } catch (IOException problem) {
                throw new UncheckedIOException(problem);
            }
        }
    }

    private static String lines() throws IOException {
        ExecFileLoader dump = new ExecFileLoader();
        dump.load(new ByteArrayInputStream(RT.getAgent().getExecutionData(true)));
        CoverageBuilder coverage = new CoverageBuilder();
        Analyzer analyzer = new Analyzer(dump.getExecutionDataStore(), coverage);
        for (ExecutionData type : dump.getExecutionDataStore().getContents()) {
            File code = new File("target/classes/" + type.getName() + ".class");
            if (code.exists()) {
                analyzer.analyzeAll(code);
            }
        }
        StringBuilder lines = new StringBuilder();
        for (ISourceFileCoverage file : coverage.getSourceFiles()) {
            for (int line = file.getFirstLine(); line <= file.getLastLine(); line++) {
                if (file.getLine(line).getInstructionCounter().getCoveredCount() > 0) {
                    lines.append("src/main/java/" + file.getPackageName() + "/" + file.getName() + ":" +
                                 line + " ");
                }
            }
        }
        return lines.toString();
    }
}
