using Tickchart.Generated;
using UnityEngine;

namespace Tickchart.Samples
{
    /// <summary>
    /// A three-hit combo. The chart calls <see cref="Play"/>, and each clip's animation events answer with a cue.
    /// </summary>
    public sealed class ComboSample : MonoBehaviour
    {
        private ComboChart combo;
        private Animation player;
        private int damageDealt;

        private void Awake()
        {
            GameObject fist = GameObject.CreatePrimitive(PrimitiveType.Cube);
            fist.name = "Fist";
            player = fist.AddComponent<Animation>();
            AddSwing("jab", 0.4f, 1.5f);
            AddSwing("hook", 0.5f, 2.5f);
            AddSwing("finisher", 0.9f, 4);

            // Animation events go to the scripts beside the animation, so the component is on the fist.
            var component = fist.AddComponent<TickchartComponent>();
            component.CallTarget = gameObject;
            component.Chart = Resources.Load<TickchartAsset>("combo");
            combo = new ComboChart(component);
            combo.Strike += damage => damageDealt += damage;
        }

        private void OnGUI()
        {
            if (GUILayout.Button("Attack")) combo.SendAttack();
            GUILayout.Label($"Damage dealt: {damageDealt}");
        }

        /// <summary>The chart's <c>extern void play(string clip)</c>, found by its name.</summary>
        private void Play(string clip)
        {
            // The "ready" pose has no clip: each swing ends in it.
            if (player.GetClip(clip) != null) player.Play(clip);
        }

        // In a game, add these events in the Animation window: the function SendSignal, with the same strings.
        private void AddSwing(string label, float seconds, float reach)
        {
            var clip = new AnimationClip { legacy = true };
            var path = new AnimationCurve(new Keyframe(0, 0), new Keyframe(seconds * 0.4f, reach), new Keyframe(seconds, 0));
            clip.SetCurve("", typeof(Transform), "localPosition.x", path);
            clip.AddEvent(Cue(seconds * 0.4f, "cue Impact"));
            clip.AddEvent(Cue(seconds * 0.95f, "cue Recovered"));
            player.AddClip(clip, label);
        }

        private static AnimationEvent Cue(float time, string words) =>
            new AnimationEvent { time = time, functionName = nameof(TickchartComponent.SendSignal), stringParameter = words };
    }
}
