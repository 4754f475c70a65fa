import com.yahoo.labs.samoa.instances.Instance;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import moa.classifiers.Classifier;
import moa.core.Utils;
import moa.options.ClassOption;
import moa.streams.ArffFileStream;

/** Usage: MoaLoop FILE.arff LEARNER. Prints the best CPU seconds of a warm loop, and accuracy. */
public class MoaLoop {
    public static void main(String[] arguments) throws Exception {
        ArffFileStream stream = new ArffFileStream(arguments[0], -1);
        ArrayList<Instance> examples = new ArrayList<>();
        while (stream.hasMoreInstances()) examples.add(stream.nextInstance().getData());

        double best = Double.MAX_VALUE, right = 0;
        for (int pass = 0; pass < 3; pass++) { // the first passes warm the compiler
            Classifier learner =
                    (Classifier) ClassOption.cliStringToObject(arguments[1], Classifier.class, null);
            learner.setModelContext(stream.getHeader());
            learner.prepareForUse();
            right = 0;
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            for (Instance example : examples) {
                if (Utils.maxIndex(learner.getVotesForInstance(example)) == example.classValue()) right++;
                learner.trainOnInstance(example);
            }
            long stop = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            best = Math.min(best, (stop - start) / 1e9);
        }
        System.out.println(best + " " + right / examples.size());
    }
}
